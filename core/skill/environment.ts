export type Variables = Record<string, string>;

const INHERITED = /^(PATH|HOME|LANG|TZ|TMPDIR)$/;
const FOR_INSTALLERS = /^(pip_|npm_config_|ssl_cert_|node_extra_ca_certs$|requests_ca_bundle$|(https?|no)_proxy$)/i;

type Unchecked = Record<string, string | undefined>;

const only = (variables: Unchecked, ...patterns: RegExp[]): Variables =>
  Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) =>
      value && patterns.some((each) => each.test(name)) ? [[name, value]] : [],
    ),
  );

/** All that a skill's child process inherits, beside the secrets that the skill declares. */
export const inheritedOf = (variables: Unchecked) => only(variables, INHERITED);
export const installerEnvironment = (variables: Unchecked) => only(variables, INHERITED, FOR_INSTALLERS);
