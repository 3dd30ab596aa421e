import { z } from 'skillbot';

const Address = z.email();

/** "a@example.com and b@example.com" arrives as one item. */
const separated = (given: unknown) =>
  Array.isArray(given) ? given.flatMap((item) => String(item).split(/(?:^|\s+)and\s+/i)).filter(Boolean) : given;

/** Checked as a whole, so that a fault is named by the address and not by its index. */
export function addresses(atLeast: number) {
  const list = z
    .array(z.string().meta({ format: 'email' }), 'give e-mail addresses, with commas between them')
    .min(atLeast, 'give at least one address')
    .superRefine((all, context) => {
      const wrong = all.find((address) => !Address.safeParse(address).success);
      if (wrong !== undefined) context.addIssue({ code: 'custom', message: `“${wrong}” is not an e-mail address` });
    });
  return z.preprocess(separated, list);
}

/** Also of a sender written as `Name <address>`. */
export const domainOf = (address: string) => /@([^@\s>]+)[\s>]*$/.exec(address)?.[1]?.toLowerCase() ?? '';
