/** The values of buttons that give no answer themselves. No skill or option can have such a name. */
export const ACTIONS = {
  stop: '!stop',
  other: '!other',
  again: '!again',
  next: '!next',
  fill: '!fill',
  edit: '!edit',
  reason: '!reason',
} as const;

/** A form's values can be longer than a button's id, so they go by their place in the list. */
export const choiceButton = (index: number) => `=${index}`;
export const choiceIndexOf = (value: string) => Number(/^=(\d+)$/.exec(value)?.[1] ?? -1);

/** The same for the calls that an event offers. */
export const offerButton = (index: number) => `!do${index}`;
export const offerIndexOf = (value: string) => Number(/^!do(\d+)$/.exec(value)?.[1] ?? -1);
