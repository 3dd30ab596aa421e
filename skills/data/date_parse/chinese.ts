const DIGITS = '〇一二三四五六七八九';
const VARIANTS: Record<string, string> = {
  個: '个',
  週: '周',
  過: '过',
  來: '来',
  這: '这',
  後: '后',
  時: '时',
  鐘: '钟',
};
const UNITS: Record<string, string> = {
  分钟: 'minute',
  小时: 'hour',
  天: 'day',
  日: 'day',
  周: 'week',
  星期: 'week',
  礼拜: 'week',
  月: 'month',
  季度: 'quarter',
  年: 'year',
};
const UNIT = `个?(${Object.keys(UNITS).join('|')})`;
const SHIFTS: Record<string, string> = { 上: 'last', 本: 'this', 这: 'this', 下: 'next' };
const YEARS: Record<string, number> = { 前: -2, 去: -1, 今: 0, 明: 1, 后: 2 };

/** 二〇二四 and 十二 in digits. */
function inDigits(numeral: string): string {
  const digits = (text: string) => [...text].map((each) => DIGITS.indexOf(each)).join('');
  const [tens = '', ones] = numeral.replace('两', '二').replaceAll('零', '〇').split('十');
  return ones === undefined ? digits(tens) : `${digits(tens) || 1}${digits(ones) || 0}`;
}

/** Spells Chinese periods, which chrono lacks, as their English forms. Days and times stay Chinese. */
export function fromChinese(text: string, now: { year: number }, defaultYear: number): string {
  if (!/\p{sc=Han}/u.test(text)) return text;
  const plain = text
    .replace(/./gu, (each) => VARIANTS[each] ?? each)
    .replace(/(?<=\p{sc=Han}) | (?=\p{sc=Han})/gu, '')
    .replace(/^([前去今明后])年/, (_, which) => `${now.year + (YEARS[which] ?? 0)}年`);
  const rules: [string, (...groups: string[]) => string][] = [
    [`([上本这下])1?${UNIT}`, (shift, unit) => `${SHIFTS[shift]} ${UNITS[unit]}`],
    ['现在|現在', () => 'now'],
    ['([上本这下])?个?周末', (shift) => `${SHIFTS[shift] ?? 'this'} weekend`],
    [`上上${UNIT}`, (unit) => `the ${UNITS[unit]} before last`],
    [`(?:过去|最近|近)的?(\\d+)${UNIT}`, (count, unit) => `past ${count} ${UNITS[unit]}`],
    [`(?:未来|接下来)的?(\\d+)${UNIT}`, (count, unit) => `next ${count} ${UNITS[unit]}`],
    [`(\\d+)${UNIT}[以之]?前`, (count, unit) => `${count} ${UNITS[unit]} ago`],
    [`(\\d+)${UNIT}[以之]?后`, (count, unit) => `in ${count} ${UNITS[unit]}`],
    ['(\\d{4})年', (year) => year],
    ['(?:(\\d{4})年)?(\\d\\d?)月份?', (year, month) => `${year ?? defaultYear}-${month}`],
    ['(?:(\\d{4})年)?(?:第?(\\d)季度|q(\\d))', (year, one, other) => `q${one ?? other} ${year ?? defaultYear}`],
    ['(?:(\\d{4})年)?([上下])半年', (year, half) => `h${half === '上' ? 1 : 2} ${year ?? defaultYear}`],
  ];
  const counted = plain.replace(/[〇零一二两三四五六七八九十]+/g, inDigits);
  for (const [source, spell] of rules) {
    const match = new RegExp(`^${source}$`, 'i').exec(counted);
    if (match) return spell(...match.slice(1));
  }
  return plain;
}
