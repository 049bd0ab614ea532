import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { docx, pptx, shape } from '../../../tests/support/documents/open-xml';
import type { TextEdit } from '../jobs';
import { readOffice } from '../office/read-office';
import { editText } from './edit-text';

const BOLD = '<w:rPr><w:b/></w:rPr>';
const r = (text: string, format = '') =>
  `<w:r>${format}<w:t xml:space="preserve">${text}</w:t></w:r>`;
const p = (...runs: string[]) =>
  `<w:p>${runs.map((run) => (run.startsWith('<') ? run : r(run))).join('')}</w:p>`;
const clause = (text: string) =>
  p('<w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr></w:pPr>', text);
const heading = (text: string) => p('<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>', text);
const table = (...rows: string[][]) =>
  `<w:tbl>${rows.map((cells) => `<w:tr>${cells.map((text) => `<w:tc>${text ? p(text) : '<w:p/>'}</w:tc>`).join('')}</w:tr>`).join('')}</w:tbl>`;
const byAnn = (kind: string, id: number, text: string) =>
  `<w:${kind} w:id="${id}" w:author="Ann">${kind === 'del' ? r(text).replace(/w:t\b/g, 'w:delText') : r(text)}</w:${kind}>`;
const field = (code: string, text: string) =>
  `<w:r><w:fldChar w:fldCharType="begin"/></w:r><w:r><w:instrText>${code}</w:instrText></w:r><w:r><w:fldChar w:fldCharType="separate"/></w:r>${r(text)}<w:r><w:fldChar w:fldCharType="end"/></w:r>`;
const NUMBERING = {
  numbering:
    '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:lvlText w:val="4.%1"/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>',
};

async function edit(
  file: Buffer | Promise<Buffer>,
  oldText: string,
  newText: string,
  more: Partial<TextEdit> = {},
) {
  const before = await file;
  const { bytes, notes } = await editText(before, { oldText, newText, ...more });
  const [old, parts] = [unzipSync(before), unzipSync(bytes!)];
  return {
    bytes: bytes!,
    notes: notes.join(' '),
    text: (await readOffice(bytes!, '')).markdown.trim(),
    xml: (part = 'word/document.xml') => strFromU8(parts[part]!),
    changed: Object.keys(parts).filter(
      (name) => !old[name] || Buffer.compare(old[name], parts[name]!),
    ),
  };
}

test('changes only the words that differ, across runs, and each keeps its format', async () => {
  const sentence = (days: string[]) =>
    p('The ', r('Client', BOLD), ' pays in ', ...days.map((part) => r(part, BOLD)), ' days.');
  const file = docx(sentence(['3', '0']), { header: p('Acme') });
  const oldText = 'The Client pays in 30 days';

  const { text, changed } = await edit(file, oldText, 'A Client pays in 45 days');

  expect(text).toContain('A **Client** pays in **45** days.');
  expect(changed).toEqual(['word/document.xml']);
});

test('an edit within a run changes nothing but its text', async () => {
  const file = await docx(p(`<w:pPr>${BOLD}</w:pPr>`, 'Pay in 30 days &amp; no later.'));
  const original = strFromU8(unzipSync(file)['word/document.xml']!);

  expect((await edit(file, '30', '<45>')).xml()).toBe(original.replace('30', '&lt;45&gt;'));
});

test.each([
  [
    'typed quotes and spaces',
    p('The “Client’s” fee is 30\u00a0€ – net.'),
    `"Client's" fee is 30 € - net`,
    `"Client's" fee is 45 € - net`,
    'The “Client’s” fee is 45\u00a0€ – net.',
  ],
  ['a change of quote mark', p("It's due."), "It's", 'It’s', 'It’s due.'],
  [
    'emphasis',
    p('Pay ', r('30 days', BOLD), ' late.'),
    'Pay **30 days** late',
    'Pay **45 days** late',
    'Pay **45 days** late.',
  ],
  [
    'half of an emphasis',
    p('Pay ', r('30 days', BOLD), ' late.'),
    'days** late',
    'days** early',
    'Pay **30 days** early.',
  ],
  [
    'words added to an emphasis',
    p(r('Acme', BOLD), ' pays ', r('Bo', BOLD), '.'),
    '**Acme** pays **Bo**.',
    '**Acme Ltd** pays **Bo** now.',
    '**Acme Ltd** pays **Bo** now.',
  ],
  [
    'escapes',
    p('Use *a* or b.'),
    String.raw`\*a* or b`,
    String.raw`\*a* or c`,
    String.raw`Use \*a* or c.`,
  ],
  [
    'a clause number',
    clause('Reserved') + clause('Reserved'),
    '- 4.2 Reserved',
    '- 4.2 Fees',
    '- 4.1 Reserved\n- 4.2 Fees',
  ],
  [
    'a heading whose word is in the body too',
    heading('Fees') + p('Fees are due.'),
    '# Fees',
    '# Prices',
    '# Prices\n\nFees are due.',
  ],
  [
    'a row of a table',
    table(['Rent', '30'], ['Tax', '30']),
    '| Tax | 30 |',
    '| Tax | 45 |',
    '| Rent | 30 |\n|-|-|\n| Tax | 45 |',
  ],
  [
    'an empty cell',
    table(['Name', ''], ['Town', '']),
    '| Name |  |',
    '| Name | Bo |',
    '| Name | Bo |\n|-|-|\n| Town |  |',
  ],
  [
    'a link',
    p('See ', `<w:hyperlink r:id="link">${r('terms')}</w:hyperlink>`, '.'),
    'See [terms](https://example.org/terms).',
    'Read [terms](https://example.org/terms) first.',
    'Read [terms](https://example.org/terms) first.',
  ],
  [
    'tracked changes',
    p('In ', byAnn('del', 1, '30'), byAnn('ins', 2, '45'), ' days'),
    'In [Deleted by Ann: 30][Inserted by Ann: 45] days',
    'In [Deleted by Ann: 30][Inserted by Ann: 45] weeks',
    'In [Deleted by Ann: 30][Inserted by Ann: 45] weeks',
  ],
  [
    'a line break',
    p('<w:r><w:t>1 High St</w:t><w:br/><w:t>Ely</w:t></w:r>'),
    'St  \nEly',
    'St  \nBath  \nUK',
    '1 High St  \nBath  \nUK',
  ],
  [
    'a new clause',
    clause('One') + clause('Two'),
    '- 4.1 One\n- 4.2 Two',
    '- 4.1 One\n- 4.2 New\n- 4.3 Two',
    '- 4.1 One\n- 4.2 New\n- 4.3 Two',
  ],
  [
    'a paragraph after a heading',
    heading('Fees') + p('Due.'),
    '# Fees',
    '# Fees\n\nFirst.\n\n# Costs',
    '# Fees\n\nFirst.\n\n# Costs\n\nDue.',
  ],
  [
    'a clause to remove',
    clause('One') + clause('Two') + clause('Three'),
    'Two',
    '',
    '- 4.1 One\n- 4.2 Three',
  ],
  [
    'the first of two like lines',
    p('Ask') + p(r('No', BOLD)) + p('No'),
    'Ask\n\n**No**\n\nNo',
    'Ask\n\n**Yes**\n\nNo',
    'Ask\n\n**Yes**\n\nNo',
  ],
  [
    'words beside an equation',
    p('<m:oMath><m:r><m:t>x</m:t></m:r></m:oMath>', ' is small'),
    '$x$ is small',
    '$x$ is large',
    '$x$ is large',
  ],
  [
    'an emoji',
    p('<w:r><w:t>A</w:t><w:tab/><w:t>OK 👍</w:t></w:r>'),
    'OK 👍',
    'OK 👍 then',
    'A\tOK 👍 then',
  ],
])('takes %s as ReadFile shows it', async (_, body, oldText, newText, expected) => {
  expect((await edit(docx(body, NUMBERING), oldText, newText)).text).toBe(expected);
});

test('reaches headers, footnotes and both copies of a text box', async () => {
  const box = `<w:txbxContent>${p('Draft')}</w:txbxContent>`;
  const shapes = `<w:r><mc:AlternateContent><mc:Choice><w:drawing>${box}</w:drawing></mc:Choice><mc:Fallback><w:pict>${box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>`;
  const file = docx(p('Acme', '<w:r><w:footnoteReference w:id="2"/></w:r>', ' pays.', shapes), {
    header: p('Acme'),
    footnotes: `<w:footnote w:id="2">${p('Since 2019.')}</w:footnote>`,
  });

  expect((await edit(file, '[Header: Acme]', '[Header: Beta]')).changed).toEqual([
    'word/header.xml',
  ]);
  const around = (year: number) => `Acme[^1] pays.\n\n[Footnote 1: Since ${year}.]`;
  expect((await edit(file, around(2019), around(2021))).text).toContain(around(2021));
  expect((await edit(file, 'Draft', 'Final')).xml().match(/Draft|Final/g)).toEqual([
    'Final',
    'Final',
  ]);
});

test('a comment quotes a deletion as one, however it is split into runs', async () => {
  const file = docx(p('Pay in ', r('3', BOLD), '0 days.'));

  const { text } = await edit(file, 'in 30 days', 'in 45 days', { track: true, comment: 'Agreed' });

  expect(text).toContain('[Comment by Holdall on “in [30]45 days”: Agreed]');
});

test('tracks a change and comments on it, among those of others', async () => {
  const file = docx(p('Pay ', byAnn('del', 1, 'now'), byAnn('ins', 2, 'in 30 days'), '.'), {
    comments: `<w:comment w:id="0" w:author="Ann">${p('Why?')}</w:comment>`,
  });

  const first = await edit(file, 'in 30 days', 'in 45 days', {
    track: true,
    comment: 'As <agreed>',
  });
  const second = await edit(first.bytes, '45', '60', { track: true });

  expect(second.text).toContain(
    'Pay [Deleted by Ann: now][Inserted by Ann: in] [Deleted by Holdall: 30][Inserted by Holdall: 60] [Inserted by Ann: days].',
  );
  expect(second.text).toMatch(
    /\[Comment by Holdall on “in \[30\]60 days”: As \\?<agreed>\]\n\n\[Comment by Ann: Why\?\]/,
  );
  const ids = second.xml().match(/(?<=<w:(ins|del) w:id=")\d+/g)!;
  expect(new Set(ids).size).toBe(ids.length);
});

test('tracks whole paragraphs, so that rejecting leaves no empty one', async () => {
  const { xml, text } = await edit(
    docx(p('One') + p('Two') + p('End')),
    'Two\n\nEnd',
    'End\n\nNew',
    { track: true },
  );

  expect(text).toBe('One\n\n[Deleted by Holdall: Two]\n\nEnd\n\n[Inserted by Holdall: New]');
  const marks = xml()
    .split('<w:p>')
    .slice(1)
    .map((one) => /<w:rPr><w:(ins|del)/.exec(one)?.[1]);
  expect(marks).toEqual([undefined, 'del', 'ins', undefined]);
});

test('a first comment brings its part, and may come with no change', async () => {
  const { text, xml } = await edit(docx(p('Pay in 30 days.')), '30 days', '30 days', {
    comment: 'Short',
  });

  expect(text).toBe('Pay in 30 days.\n\n[Comment by Holdall on “30 days”: Short]');
  expect(xml('[Content_Types].xml')).toContain('PartName="/word/comments.xml"');
});

test('leaves nothing by which Word would bring the old text back', async () => {
  const control = `<w:sdt><w:sdtPr><w:showingPlcHdr/><w:dataBinding w:xpath="/title"/></w:sdtPr><w:sdtContent>${r('Title here')}</w:sdtContent></w:sdt>`;
  const file = docx(p(control) + p('Pay, as in clause ', field('REF _Ref1', '4.2'), ', today.'));

  expect((await edit(file, 'Title here', 'Offer')).xml()).not.toMatch(/dataBinding|showingPlcHdr/);
  expect((await edit(file, 'Pay, as in clause 4.2, today', 'Pay today')).xml()).not.toMatch(
    /fldChar|REF/,
  );
  expect((await edit(file, '4.2', '4.3')).notes).toContain('may work out anew');
});

test.each([
  ['nowhere', 'x', /was not found/],
  [
    '30',
    '45',
    /occurs 2 times, first in the body at “Pay in 30 days. Or not.”; in the body at “30”/,
  ],
  ['never', 'ever', /deleted text/],
  ['- 4.1 Terms', '- 4.7 Terms', /no automatic number/],
  ['| Tax | 30 |', '| Tax | 30 |\n| Fee | 9 |', /same table cells/],
  ['30 days.', '30 days.\n\nNew', /split or join/],
  ['Terms', '[Terms](https://example.org)', /Add a link/],
  ['Terms', 'Te\0rms', /control character/],
])('refuses %j to %j, and says why', async (oldText, newText, why) => {
  const body =
    clause('Terms') + p('Pay in 30 days. Or not.', byAnn('del', 1, 'never')) + table(['Tax', '30']);

  await expect(edit(docx(body, NUMBERING), oldText, newText)).rejects.toThrow(why);
});

describe('a deck', () => {
  const line = (...runs: string[]) =>
    `<a:p>${runs.map((text, at) => `<a:r><a:rPr b="${at % 2}"/><a:t>${text}</a:t></a:r>`).join('')}</a:p>`;
  const deck = () =>
    pptx([
      { shapes: shape('title', line('Sales')) },
      {
        shapes: shape('title', line('Sales')) + shape('body', line('Up ', '12%', ' in Q3')),
        notes: line('Pause here'),
      },
    ]);

  test('is edited across runs, in its notes, and by the number of a slide', async () => {
    const bullets = await edit(deck(), '- Up **12%** in Q3', '- Up **15%** in Q4\n- Costs fell');
    expect(bullets.text).toContain('- Up **15%** in Q4\n- Costs fell');
    expect(bullets.changed).toEqual(['ppt/slides/slide1.xml']);
    expect((await edit(deck(), 'Pause', 'Smile')).text).toContain('[Speaker notes: Smile here]');
    const titled = await edit(deck(), '[Slide 2 of 2]\n\n## Sales', '[Slide 2 of 2]\n\n## Growth');
    expect(titled.text.match(/## .*/g)).toEqual(['## Sales', '## Growth']);
  });

  test('a field stays one beside new words, and becomes text if its own are changed', async () => {
    const dated = pptx([
      { shapes: shape('body', '<a:p><a:fld type="datetime"><a:t>3 May</a:t></a:fld></a:p>') },
    ]);
    const xmlAfter = async (newText: string) =>
      (await edit(dated, '3 May', newText)).xml('ppt/slides/slide1.xml');

    expect(await xmlAfter('3 May, Ely')).toContain('<a:t>3 May</a:t></a:fld><a:r><a:t>, Ely</a:t>');
    expect(await xmlAfter('3 June')).toContain('<a:p><a:r><a:t>3 June</a:t></a:r></a:p>');
  });

  test('takes comments of the kind that it has, but no tracked change', async () => {
    await expect(edit(deck(), '12%', '15%', { track: true })).rejects.toThrow('no tracked changes');
    const first = await edit(deck(), '12%', '15%', { comment: 'Was 12%' });
    const second = await edit(first.bytes, 'Q3', 'Q3', { comment: 'Check' });
    expect(second.text).toContain('[Comment by Holdall: Was 12%]\n\n[Comment by Holdall: Check]');

    const parts = unzipSync(await deck());
    const list = 'ppt/_rels/presentation.xml.rels';
    const relation =
      '<Relationship Id="a" Type="http://schemas.microsoft.com/office/2018/10/relationships/authors" Target="authors.xml"/>';
    parts[list] = strToU8(strFromU8(parts[list]!).replace('</', `${relation}</`));
    parts['ppt/authors.xml'] = strToU8('<authorLst/>');
    const threaded = await edit(Buffer.from(zipSync(parts)), '12%', '15%', { comment: 'Was 12%' });
    expect(threaded.text).toContain('[Comment by Holdall: Was 12%]');
    expect(threaded.xml('ppt/comments/modernComment_1.xml')).toContain('sldId="257"');
  });
});
