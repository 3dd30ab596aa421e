import { existsSync, readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';

const SPEC = new URL('../../../shared/specs/discord-openapi.json', import.meta.url);

/** What Discord would hold against a message and its OpenAPI file does not say. */
export function discordViolations({ content = '', components = [] }) {
  const buttons = components.flatMap((row) => row.components);
  const checks = {
    'no content': content.trim().length === 0,
    'content over 2,000': content.length > 2000,
    'over 5 rows of 5': components.length > 5 || components.some((row) => row.components.length > 5),
    'a label over 80 or an id over 100': buttons.some(
      ({ label, custom_id }) => label.length > 80 || custom_id.length > 100,
    ),
    'two buttons with one id': new Set(buttons.map((button) => button.custom_id)).size < buttons.length,
  };
  return Object.keys(checks).filter((name) => checks[name]);
}

const within = (text, limit) => text.length > 0 && text.length <= limit;
const failing = (checks) => Object.keys(checks).filter((name) => checks[name]);

export function modalViolations({ title, components }) {
  const inputs = components.map(({ component }) => component);
  const lists = inputs.flatMap(({ options }) => (options ? [options] : []));
  return failing({
    'a title or label that is empty or over 45': [title, ...components.map(({ label }) => label)].some(
      (each) => !within(each, 45),
    ),
    'no components or over 5': !within(components, 5),
    'a description over 100': components.some(({ description = '' }) => description.length > 100),
    'an id over 100 or a value over 4,000': inputs.some(
      ({ custom_id, value = '' }) => !within(custom_id, 100) || value.length > 4000,
    ),
    'no options or over 25': lists.some((list) => !within(list, 25)),
    'an option that is empty or over 100': lists.flat().some(({ label }) => !within(label, 100)),
  });
}

export function commandViolations({ type, name, description, options = [] }) {
  if (type === 3) return failing({ 'a bad message command': !within(name, 32) || description || options.length > 0 });
  const named = [{ name, description }, ...options];
  const choices = options.flatMap((option) => option.choices ?? []);
  const texts = [...named.flatMap((each) => [each.name, each.description]), ...choices.flatMap(Object.values)];
  return failing({
    'a bad name': named.some((each) => !/^[a-z0-9_-]{1,32}$/.test(each.name)),
    'two options with one name': new Set(options.map((each) => each.name)).size < options.length,
    'a description or choice that is empty or over 100': texts.some((each) => !within(each, 100)),
    'over 25 options or choices': options.length > 25 || options.some((option) => option.choices?.length > 25),
    'choices with autocomplete': options.some((option) => option.autocomplete && option.choices?.length > 0),
    'a required option after an optional one': options.some(
      (option, at) => option.required && at > 0 && !options[at - 1].required,
    ),
    'over 8,000 in all': texts.join('').length > 8000,
  });
}

export const hasSpec = existsSync(SPEC);
let spec;
let ajv;

/** Checks a request against Discord's own description of its API, where that file is at hand. */
export function specViolations(method, path, body) {
  if (!hasSpec) return [];
  spec ??= JSON.parse(readFileSync(SPEC, 'utf8'));
  ajv ??= new Ajv2020({ strict: false, validateFormats: false, validateSchema: false }).addSchema(spec, 'discord');
  const fits = (template) => new RegExp(`^${template.replace(/\{\w+\}/g, '[^/]+')}$`).test(path);
  const template = Object.keys(spec.paths).find((each) => fits(each) && spec.paths[each][method.toLowerCase()]);
  if (!template) return [`${method} ${path} is not in the API`];
  if (body === undefined) return [];
  const steps = ['paths', template, method.toLowerCase(), 'requestBody', 'content', 'application/json', 'schema'];
  const validate = ajv.getSchema(
    `discord#/${steps.map((step) => encodeURIComponent(step.replaceAll('/', '~1'))).join('/')}`,
  );
  return validate(body) ? [] : [`${method} ${path}: ${ajv.errorsText(validate.errors)}`];
}
