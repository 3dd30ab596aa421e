import { getSupportInfo, type SupportLanguage } from 'prettier';
import { SkillError } from 'skillbot';

const { languages } = await getSupportInfo();

const parserWhere = (fits: (language: SupportLanguage) => boolean | undefined) => languages.find(fits)?.parsers[0];

/** Takes a name, an extension or an alias: "TypeScript", "ts", "yml". */
export function parserCalled(language: string): string | undefined {
  const wanted = language.toLowerCase();
  return (
    parserWhere(({ name }) => name.toLowerCase() === wanted) ??
    parserWhere(({ extensions }) => extensions?.includes(`.${wanted}`)) ??
    parserWhere(({ aliases }) => aliases?.includes(wanted))
  );
}

function parserOfFile(file: string): string | undefined {
  return (
    parserWhere(({ filenames }) => filenames?.includes(file)) ??
    parserWhere(({ extensions }) => extensions?.some((extension) => file.toLowerCase().endsWith(extension)))
  );
}

export function parserFor(language: string | undefined, file: string | undefined): string {
  const parser = language ? parserCalled(language) : file && parserOfFile(file);
  if (parser) return parser;
  const cause = language ? `Prettier does not format ${language}` : 'I cannot tell the language';
  throw new SkillError(
    'invalid',
    `${cause}: give language= with javascript, typescript, json, css, scss, less, html, vue, yaml, markdown or graphql.`,
  );
}
