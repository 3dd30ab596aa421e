import { defineSkill, type Part, type Span, type Waiting } from 'skillbot';

const MAX_LISTED = 20;
const WANTED = { approval: 'Approve or deny', unknown: 'Say whether it happened', form: 'Fill in', choice: 'Choose' };

export default defineSkill({
  run: (_, { history }) => history.waiting(),
  reply({ questions, hidden, own }) {
    const more = questions.length > MAX_LISTED ? [`There are ${questions.length - MAX_LISTED} newer ones.`] : [];
    const count = `${hidden}${questions.length > 0 ? ' more' : ''} ${hidden === 1 ? 'is' : 'are'}`;
    const elsewhere = hidden > 0 ? [`${count} waiting for you elsewhere. Ask me in a DM to see which.`] : [];
    const parts = [...questions.slice(0, MAX_LISTED).map(describe), ...more, ...elsewhere];
    const theirs = own.slice(0, MAX_LISTED).map((each) => ({ line: ['• ', ...titleOf(each)] }));
    return [
      ...(parts.length > 0 ? parts : ['Nothing is waiting for you.']),
      ...(theirs.length > 0 ? ['You are waiting for others to approve:', ...theirs] : []),
    ];
  },
});

/** Without a post to open, it is answered by its id. */
const titleOf = ({ title, link, question_id }: Waiting): Span[] =>
  link ? [{ link, label: title }] : [{ strong: title }, ` (${question_id})`];

function describe(question: Waiting): Part {
  const { kind, requester, expires_at } = question;
  const until: Span[] = expires_at ? [', until ', { time: expires_at }] : [];
  return { line: [`• ${WANTED[kind]}: `, ...titleOf(question), ', from ', { person: requester }, ...until] };
}
