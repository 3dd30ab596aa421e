import { setTimeout as sleep } from 'node:timers/promises';
import {
  type ButtonInteraction,
  type ChatInputCommandInteraction,
  type CommandInteraction,
  type Interaction,
  type InteractionReplyOptions,
  MessageFlags,
  type ModalSubmitInteraction,
} from 'discord.js';
import { line, type Part } from '../../core/base/content.ts';
import type { Button } from '../../core/base/surface.ts';
import type { Reaction, Skillbot } from '../../core/skillbot.ts';
import { takeClick, takeCommand, takeShortcut, takeSubmission } from '../intake.ts';
import { schemaOf, suggestions } from './commands.ts';
import { decodeCommand, decodeShortcut, decodeValues, originOf } from './decode.ts';
import { encodePost } from './encode.ts';
import { encodeDialog } from './modal.ts';

/** Discord waits three seconds for a first response. */
const RESPOND_WITHIN_MS = 2400;

/** An interaction's token dies after 15 minutes, so it only acknowledges. All else is an ordinary message. */
export async function onInteraction(core: Skillbot, interaction: Interaction): Promise<void> {
  const user = `discord:${interaction.user.id}`;
  if (interaction.isAutocomplete()) {
    const { name, value } = interaction.options.getFocused(true);
    await interaction.respond(await suggestions(core, originOf(interaction), interaction.commandName, name, value));
  } else if (interaction.isChatInputCommand()) {
    await respond(interaction, onCommand(core, interaction));
  } else if (interaction.isMessageContextMenuCommand()) {
    await respond(interaction, takeShortcut(core, decodeShortcut(interaction)));
  } else if (interaction.isButton()) {
    await respond(
      interaction,
      takeClick(core, user, interaction.customId, { source: interaction.id, post: interaction.message.id }),
    );
  } else if (interaction.isModalSubmit()) {
    await respond(interaction, takeSubmission(core, user, interaction.customId, decodeValues(interaction)));
  }
}

async function onCommand(core: Skillbot, interaction: ChatInputCommandInteraction): Promise<Reaction> {
  const { notice, openDialog } = await takeCommand(
    core,
    decodeCommand(interaction, await schemaOf(core, interaction.commandName)),
  );
  const dialog = await openDialog?.();
  return dialog ? { dialog } : notice ? { notice } : undefined;
}

type Answerable = CommandInteraction | ButtonInteraction | ModalSubmitInteraction;

async function respond(interaction: Answerable, taking: Promise<Reaction>): Promise<unknown> {
  const acknowledge = () =>
    interaction.isButton() || (interaction.isModalSubmit() && interaction.isFromMessage())
      ? interaction.deferUpdate()
      : interaction.reply(privately(['On it.']));
  const inTime = await Promise.race([taking.then(() => true), sleep(RESPOND_WITHIN_MS, false, { ref: false })]);
  if (!inTime) await acknowledge();
  const reaction = await taking;
  if (!reaction) return inTime && acknowledge();

  const tell = (reply: InteractionReplyOptions) => (inTime ? interaction.reply(reply) : interaction.followUp(reply));
  if ('notice' in reaction) return tell(privately([reaction.notice]));
  if ('errors' in reaction) {
    // A modal cannot answer a modal, so a button opens it again, with what was typed.
    const [target = '', value = ''] = 'customId' in interaction ? interaction.customId.split(':') : [];
    const errors = Object.entries(reaction.errors).map(([name, error]) => line`${{ strong: name }}: ${error}`);
    return tell(privately(errors, [{ target, value, label: 'Try again', tone: 'go' }]));
  }
  const modal = encodeDialog(reaction.dialog);
  if (!modal) return tell(privately(['That is too long to edit here. Send the request again.']));
  if (inTime && !interaction.isModalSubmit()) return interaction.showModal(modal);
  return tell(privately(['The form is ready.'], [{ ...reaction.dialog.opener, label: 'Open it', tone: 'go' }]));
}

function privately(body: Part[], buttons: Button[] = []): InteractionReplyOptions {
  return { ...encodePost({ body, footer: [], buttons }).at(-1), flags: MessageFlags.Ephemeral };
}
