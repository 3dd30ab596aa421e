import type { App, webApi } from '@slack/bolt';
import type { Skillbot } from '../../core/skillbot.ts';
import { takeClick, takeCommand, takeShortcut, takeSubmission } from '../intake.ts';
import {
  Click,
  Command,
  decodeCommand,
  decodeShortcut,
  decodeValues,
  type Identity,
  Shortcut,
  Submission,
} from './decode.ts';
import { FORMS, pagesForOne } from './encode.ts';
import { encodeDialog, encodeNotice } from './modal.ts';

export function listen(app: App, core: Skillbot, client: webApi.WebClient, me: Identity): void {
  app.command(/./, async ({ body, ack }) => {
    const command = Command.parse(body);
    const taken = await takeCommand(core, decodeCommand(command, me, core.now()));
    await ack(taken.notice ?? 'On it.');
    const dialog = await taken.openDialog?.();
    if (dialog) await client.views.open({ trigger_id: command.trigger_id, view: encodeDialog(dialog) });
  });

  app.action(/./, async ({ body, ack }) => {
    const { user, channel, message, actions, trigger_id } = Click.parse(body);
    const reaction = await takeClick(core, `slack:${user.id}`, actions[0].action_id, { post: message?.ts });
    // With no acknowledgement Slack shows a warning, even if the notice does not get through.
    if (!(reaction && 'isLost' in reaction)) await ack();
    if (reaction && 'dialog' in reaction) await client.views.open({ trigger_id, view: encodeDialog(reaction.dialog) });
    const [page] = reaction && 'notice' in reaction ? pagesForOne([reaction.notice]) : [];
    const place = { channel: channel.id, user: user.id, thread_ts: message?.thread_ts };
    if (page) await client.chat.postEphemeral({ ...place, ...FORMS.basic(page) });
  });

  app.shortcut(/./, async ({ body, ack }) => {
    const shortcut = Shortcut.parse(body);
    const reaction = await takeShortcut(core, decodeShortcut(shortcut, me, core.now()));
    await ack();
    const view =
      reaction &&
      ('dialog' in reaction ? encodeDialog(reaction.dialog) : 'notice' in reaction && encodeNotice(reaction.notice));
    if (view) await client.views.open({ trigger_id: shortcut.trigger_id, view });
  });

  app.view(/./, async ({ body, ack }) => {
    const submission = Submission.parse(body);
    const { user, view } = submission;
    const reaction = await takeSubmission(core, `slack:${user.id}`, view.callback_id, decodeValues(submission));
    if (reaction && 'errors' in reaction) return ack({ response_action: 'errors', errors: reaction.errors });
    if (reaction && 'notice' in reaction)
      return ack({ response_action: 'update', view: encodeNotice(reaction.notice) });
    return ack();
  });
}
