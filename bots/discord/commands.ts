import { ApplicationCommandType, type REST, Routes, ApplicationCommandOptionType as Type } from 'discord.js';
import { abridge } from '../../core/base/content.ts';
import { isObject, type JsonObject } from '../../core/base/json.ts';
import { FILE_FORMAT, optionsIn, propertiesOf, requiredOf, typesOf } from '../../core/base/shape.ts';
import type { Origin } from '../../core/base/surface.ts';
import type { Skillbot } from '../../core/skillbot.ts';
import { COMMAND_DESCRIPTION, slashedSkills } from '../commands.ts';
import { COMMAND } from '../intake.ts';
import { SHORTCUT_NAME } from '../shortcut.ts';

const LIMITS = { commands: 100, options: 25, choices: 25, name: 32, text: 100, command: 8000 };
const TYPES = new Map([
  ['integer', Type.Integer],
  ['number', Type.Number],
  ['boolean', Type.Boolean],
]);

interface Option {
  type: Type;
  name: string;
  description: string;
  required: boolean;
  autocomplete: boolean;
  choices: { name: string; value: string }[];
}

export interface Command {
  name: string;
  description: string;
  options: Option[];
}

const UMBRELLA: Command = {
  name: COMMAND,
  description: COMMAND_DESCRIPTION,
  options: [
    { type: Type.String, name: 'text', description: 'What you want', required: true, autocomplete: true, choices: [] },
    {
      type: Type.Attachment,
      name: 'file',
      description: 'A file to work on',
      required: false,
      autocomplete: false,
      choices: [],
    },
  ],
};

/** The arguments that can be options, under Discord's spelling of their names. The rest are asked for in a form. */
export function optionFields(schema: JsonObject): Map<string, [name: string, field: JsonObject]> {
  const required = requiredOf(schema);
  const fields = [...propertiesOf(schema)]
    .filter(([name]) => /^[a-z_]\w*$/i.test(name))
    .sort(([a], [b]) => Number(required.includes(b)) - Number(required.includes(a)));
  const spelt = (name: string) =>
    name
      .replace(/(?<=[a-z])[A-Z]/g, '_$&')
      .toLowerCase()
      .slice(0, LIMITS.name);
  const unique = fields.filter(([name], at) => fields.findIndex(([other]) => spelt(other) === spelt(name)) === at);
  return new Map(unique.slice(0, LIMITS.options).map((entry) => [spelt(entry[0]), entry]));
}

export function encodeCommand(name: string, description: string, schema: JsonObject): Command {
  const text = (words: unknown, fallback: string) =>
    abridge(`${words ?? ''}`.replace(/\s+/g, ' ').trim() || fallback, LIMITS.text);
  let room = LIMITS.command - (LIMITS.options + 1) * (LIMITS.name + LIMITS.text);
  const options = [...optionFields(schema)].map(([spelt, [argument, field]]): Option => {
    const listed = Array.isArray(field.enum) ? optionsIn(field) : [];
    const plain = field.format === FILE_FORMAT ? Type.Attachment : (TYPES.get(typesOf(field).join()) ?? Type.String);
    const size = 2 * listed.join('').length;
    const fits =
      listed.length <= LIMITS.choices &&
      size <= room &&
      listed.every((each) => each.trim() && each.length <= LIMITS.text);
    if (fits) room -= size;
    return {
      type: listed.length > 0 ? Type.String : plain,
      name: spelt,
      description: text(field.description, spelt),
      // A file need not be attached: the form takes the name of one on the disk.
      required: requiredOf(schema).includes(argument) && field.default === undefined && plain !== Type.Attachment,
      autocomplete: !fits,
      choices: fits ? listed.map((value) => ({ name: value, value })) : [],
    };
  });
  return {
    name,
    description: text(description, name),
    options: options.sort((a, b) => Number(b.required) - Number(a.required)),
  };
}

/** Discord allows only so many new commands a day, so they are written only when they differ from what it has. */
export async function registerCommands({ catalog, log }: Skillbot, rest: REST, application: string): Promise<void> {
  const { commands, note } = slashedSkills(catalog, LIMITS.commands);
  if (note) log.warn(`Discord: ${note}`);
  const wanted: object[] = [UMBRELLA];
  for (const { name, skill } of commands) {
    wanted.push(encodeCommand(name, skill.manifest.description, (await skill.input())?.schema ?? {}));
  }
  wanted.push({ name: SHORTCUT_NAME, type: ApplicationCommandType.Message });
  const route = Routes.applicationCommands(application);
  const known = await rest.get(route).catch(() => []);
  const same =
    Array.isArray(known) &&
    known.length === wanted.length &&
    wanted.every((each) => known.some((other) => covers(other, each)));
  if (!same)
    await rest.put(route, {
      body: JSON.parse(JSON.stringify(wanted, (_, value) => (isDefault(value) ? undefined : value))),
    });
}

const isDefault = (value: unknown) => value === false || (Array.isArray(value) && value.length === 0);

/** Discord adds keys of its own, and leaves out those that have their default. */
function covers(theirs: unknown, ours: unknown): boolean {
  if (isDefault(ours)) return theirs === undefined || theirs === null || isDefault(theirs);
  if (Array.isArray(ours))
    return Array.isArray(theirs) && theirs.length === ours.length && ours.every((item, at) => covers(theirs[at], item));
  return isObject(ours)
    ? isObject(theirs) && Object.entries(ours).every(([key, item]) => covers(theirs[key], item))
    : theirs === ours;
}

export async function schemaOf({ catalog }: Skillbot, command: string): Promise<JsonObject> {
  const skill = [...catalog.skills.values()].find(({ manifest }) => manifest.slash === command);
  return (await skill?.input())?.schema ?? {};
}

/** What to offer while someone types. Only skills that they may use here are named. */
export async function suggestions(core: Skillbot, origin: Origin, command: string, option: string, typed: string) {
  const offered = await core.skillsFor(origin);
  const matches = ({ name }: { name: string }) => name.toLowerCase().includes(typed.toLowerCase());
  const same = (value: string) => ({ name: value, value });
  const allowed = offered.some(({ manifest }) => manifest.slash === command);
  const field = allowed ? optionFields(await schemaOf(core, command)).get(option)?.[1] : undefined;
  const skills = offered.map(({ name, manifest }) => ({
    name: abridge(`${name}: ${manifest.description}`, LIMITS.text),
    value: name,
  }));
  // Enter takes the first suggestion, so that has to be what was typed.
  const found =
    command === COMMAND
      ? [same(typed), ...skills.filter(matches)]
      : optionsIn(field ?? {})
          .map(same)
          .filter(matches);
  return found.filter(({ value }) => value.trim() && value.length <= LIMITS.text).slice(0, LIMITS.choices);
}
