export interface Libraries {
  fs: typeof import('node:fs/promises');
  pdf(): Promise<typeof import('pdfjs-dist/legacy/build/pdf.mjs')>;
  /** The character maps, without which some Chinese, Japanese and Korean PDFs have no text. */
  cMapUrl: string;
  word(): typeof import('mammoth');
}

/**
 * The pages of a PDF, or a Word file as one page of Markdown. Runs in a process of its own, which is given this
 * function's text. It can use nothing else from any file.
 */
export async function convert({ fs, pdf, cMapUrl, word }: Libraries, path: string): Promise<string[]> {
  const buffer = await fs.readFile(path);
  if (/\.docx$/i.test(path)) {
    const mammoth = word();
    const convertImage = mammoth.images.imgElement(async () => ({ src: '' }));
    const { value: html } = await mammoth.convertToHtml({ buffer }, { convertImage });
    const markdown = html
      .replace(/<tr>.*?<\/tr>/gs, (row) => `${row.replace(/<\/?(p|h\d)>/g, ' ').replace(/<\/t[dh]>(?=<t)/g, '|')}\n`)
      .replace(/<h(\d)>/g, (_, level) => `${'#'.repeat(Number(level))} `)
      .replace(/<\/(p|h\d|ul|ol|table)>/g, '\n\n')
      .replace(/<li>/g, '\n- ')
      .replace(/<br \/>/g, '\n')
      .replace(/<[^>]*>/g, '');
    return [
      markdown.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&quot;', '"').replaceAll('&amp;', '&'),
    ];
  }

  const document = await (await pdf()).getDocument({ data: new Uint8Array(buffer), cMapUrl, verbosity: 0 }).promise;
  const pages: string[] = [];
  for (let number = 1; number <= document.numPages; number++) {
    let [text, lastY] = ['', Number.NaN];
    for (const item of (await (await document.getPage(number)).getTextContent()).items) {
      if (!('str' in item)) continue;
      // A PDF has no paragraphs, only wider gaps between lines.
      if (item.str.trim() && Math.abs(lastY - item.transform[5]) > 1.8 * item.height) text += '\n\n';
      if (item.str.trim()) lastY = item.transform[5];
      text += item.str + (item.hasEOL ? '\n' : '');
    }
    pages.push(text);
  }
  await document.loadingTask.destroy();
  return pages;
}
