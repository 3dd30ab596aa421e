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
