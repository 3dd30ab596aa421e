const ENGLISH = `a about after again all also am an and any anyone anything are as at be because been before being both
  but by can could d did do does doing don during each for from get gets had has have having he her here him his how i
  if in into is it its just know ll long m many may me might much must my need no not of often on or other our out
  please re s say says shall she should so some someone such t tell than that the their them then there these they this
  those to up us ve was we were what whats when where which while who whom whose why will with would you your`;
/** They say where to look, and not what for. */
const SOURCES = 'according doc docs document documents documentation 文档';
const GERMAN = `auf das dem den der die ein eine einen es fur gibt hat ich im ist kann mit sind und viele von wann warum
  welche wer wie wir wird wo zu`;
const CHINESE = `的 了 是 在 有 和 与 吗 呢 吧 我 你 他 她 它 我们 他们 这 那 这个 那个 什么 什么时候 时候 谁 哪 哪个 哪些 哪里 哪一
  哪种 多少 几 怎么 怎样 怎么样 如何 为什么 为何 请 请问 可以 能 会 要 被 把 对 为 从 个 一个 中 多久 是否`;

/** Words that say nothing about a question's subject, in folded form. */
export const STOP_WORDS = new Set([ENGLISH, SOURCES, GERMAN, CHINESE].join(' ').split(/\s+/));
