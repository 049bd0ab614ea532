import { DOC, doc } from './binary';
import { annotation, cell, openDocument, p, tableRow, textStyle } from './open-document';
import { docx } from './open-xml';
import { FACTS, type Sample } from './sample';

const run = (text: string, settings = '') =>
  `<w:r><w:rPr>${settings}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
const para = (...runs: string[]) =>
  `<w:p>${runs.map((one) => (one.startsWith('<') ? one : run(one))).join('')}</w:p>`;
const tc = (text: string, settings = '') =>
  `<w:tc><w:tcPr>${settings}</w:tcPr>${para(text)}</w:tc>`;
const clause = (level: number, text: string) =>
  para(`<w:pPr><w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="1"/></w:numPr></w:pPr>`, text);
const level = (at: number, start: number, format: string, text: string) =>
  `<w:lvl w:ilvl="${at}"><w:start w:val="${start}"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
const tickBox = (isTicked: number) =>
  `<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:name w:val="box"/><w:checkBox><w:sizeAuto/><w:default w:val="${isTicked}"/></w:checkBox></w:ffData></w:fldChar></w:r><w:r><w:instrText> FORMCHECKBOX </w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>`;
const rtf = (body: string) =>
  Buffer.from(
    String.raw`{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial Cyr;}{\f2\fcharset128 MS Mincho;}}{\*\revtbl{Unknown;}{Counsel;}}${body}}`,
  );
const rtfRow = (merge: string, ...cells: string[]) =>
  String.raw`\trowd${merge}\cellx2000\cellx4000\cellx6000\pard\intbl ${cells.join('\\cell ')}\cell\row`;
const rtfBox = (result: number) =>
  String.raw`{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres${result}\ffdefres0}}}{\fldrslt}}`;
const docRow = (flag: number, ...cells: string[]): [string, Buffer][] => [
  ...cells.map((text): [string, Buffer] => [`${text}\x07`, DOC.inTable]),
  ['\x07', DOC.row(flag, 0, 0)],
];
const item = (text: string, inner = '') =>
  `<text:list-item>${p(text)}${inner && `<text:list>${inner}</text:list>`}</text:list-item>`;
const change = (id: string, kind: string, content = '') =>
  `<text:changed-region text:id="${id}"><text:${kind}><office:change-info><dc:creator>Counsel</dc:creator></office:change-info>${content}</text:${kind}></text:changed-region>`;

const MARKS = { has: [FACTS.struck, FACTS.raised], lacks: ['450380'] };
const REDLINE = { has: FACTS.redline, lacks: ['90,00015,000'] };
const MERGED = { has: [FACTS.staysInColumn] };
const CLAUSES = { has: [/7\.2\W+Interest/, /\(a\)\W+in writing/] };
const MARGINS = {
  has: ['Draft 3', 'Company 0441', 'Now August', 'Weather permitting'],
  lacks: [/June\.? ?Now August/],
};
const LINKED = { has: ['https://example.org/terms'], lacks: ['HYPERLINK'] };

export const TEXT_SAMPLES: Sample[] = [
  {
    name: 'marks.docx',
    ...MARKS,
    make: () =>
      docx(
        para(
          run('450', '<w:strike/>'),
          '380 for 10',
          run('6', '<w:vertAlign w:val="superscript"/>'),
        ),
      ),
  },
  {
    name: 'redline.docx',
    ...REDLINE,
    make: () =>
      docx(
        para(
          'Capped at ',
          `<w:del w:id="1" w:author="Counsel"><w:r><w:delText>90,000</w:delText></w:r></w:del><w:ins w:id="2" w:author="Counsel">${run('15,000')}</w:ins>`,
        ),
      ),
  },
  {
    name: 'merged.docx',
    ...MERGED,
    make: () => {
      const rows = [
        tc('Team') + tc('Budget') + tc('Spent'),
        tc('Field', '<w:vMerge w:val="restart"/>') + tc('500') + tc('410'),
        tc('', '<w:vMerge/>') + tc('700') + tc('655'),
      ];
      return docx(
        `<w:tbl><w:tblGrid>${'<w:gridCol w:w="2000"/>'.repeat(3)}</w:tblGrid><w:tr>${rows.join('</w:tr><w:tr>')}</w:tr></w:tbl>`,
      );
    },
  },
  {
    name: 'clauses.docx',
    ...CLAUSES,
    make: () =>
      docx(
        clause(0, 'Payment') +
          clause(1, 'Invoices are due.') +
          clause(1, 'Interest runs.') +
          clause(2, 'in writing'),
        {
          numbering: `<w:abstractNum w:abstractNumId="0">${level(0, 7, 'decimal', '%1.')}${level(1, 1, 'decimal', '%1.%2')}${level(2, 1, 'lowerLetter', '(%3)')}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`,
        },
      ),
  },
  {
    name: 'ticks.docx',
    has: FACTS.ticks,
    make: () => docx(para(tickBox(1), ' Vegetarian') + para(tickBox(0), ' Vegan')),
  },
  {
    name: 'margins.docx',
    ...MARGINS,
    make: () =>
      docx(
        para(
          'Delivery is in June.',
          '<w:r><w:commentReference w:id="0"/></w:r><w:r><w:footnoteReference w:id="2"/></w:r>',
        ) +
          '<w:sectPr><w:headerReference w:type="default" r:id="header"/><w:footerReference w:type="default" r:id="footer"/></w:sectPr>',
        {
          header: para('Draft 3'),
          footer: para('Company 0441'),
          comments: `<w:comment w:id="0" w:author="Auditor">${para('Now August')}</w:comment>`,
          footnotes: `<w:footnote w:id="2">${para('Weather permitting')}</w:footnote>`,
        },
      ),
  },
  {
    name: 'link.docx',
    ...LINKED,
    make: () => docx(para(`<w:hyperlink r:id="link">${run('the terms')}</w:hyperlink>`)),
  },
  {
    name: 'equation.docx',
    has: [/375\W+48/],
    make: () =>
      docx(
        para(
          'The dose is ',
          '<m:oMath><m:f><m:num><m:r><m:t>375</m:t></m:r></m:num><m:den><m:r><m:t>48</m:t></m:r></m:den></m:f></m:oMath>',
        ),
      ),
  },
  {
    name: 'marks.doc',
    ...MARKS,
    make: () => doc([['450', DOC.strike], ['380 for 10'], ['6', DOC.raised], ['\r']]),
  },
  {
    name: 'redline.doc',
    ...REDLINE,
    make: () => doc([['Capped at '], ['90,000', DOC.deleted], ['15,000', DOC.inserted], ['\r']]),
  },
  {
    name: 'merged.doc',
    ...MERGED,
    make: () =>
      doc([
        ...docRow(0, 'Team', 'Budget', 'Spent'),
        ...docRow(0x60, 'Field', '500', '410'),
        ...docRow(0x20, '', '700', '655'),
        ['\r'],
      ]),
  },
  {
    name: 'link.doc',
    ...LINKED,
    make: () => doc([['\x13 HYPERLINK "https://example.org/terms" \x14the terms\x15\r']]),
  },
  {
    name: 'marks.rtf',
    ...MARKS,
    make: () => rtf(String.raw`{\strike 450}380 for 10{\super 6}\par`),
  },
  {
    name: 'redline.rtf',
    ...REDLINE,
    make: () =>
      rtf(String.raw`Capped at {\deleted\revauthdel1 90,000}{\revised\revauth1 15,000}\par`),
  },
  {
    name: 'merged.rtf',
    ...MERGED,
    make: () =>
      rtf(
        rtfRow('', 'Team', 'Budget', 'Spent') +
          rtfRow('\\clvmgf', 'Field', '500', '410') +
          rtfRow('\\clvmrg', '', '700', '655'),
      ),
  },
  {
    name: 'ticks.rtf',
    has: FACTS.ticks,
    make: () => rtf(`${rtfBox(1)} Vegetarian\\par${rtfBox(25)} Vegan\\par`),
  },
  {
    name: 'margins.rtf',
    ...MARGINS,
    make: () =>
      rtf(
        String.raw`{\header Draft 3\par}{\footer Company 0441\par}Delivery is in June.{\*\atnauthor Auditor}\chatn{\*\annotation Now August}\chftn{\footnote\chftn Weather permitting}\par`,
      ),
  },
  {
    name: 'scripts.rtf',
    has: ['Renée 5 €', 'Москва', '東京', 'Łódź 😀'],
    make: () =>
      rtf(
        "Ren\\'e9e 5 \\'80 {\\f1 \\'cc\\'ee\\'f1\\'ea\\'e2\\'e0} {\\f2 \\'93\\'8c\\'8b\\'9e} \\u321L\\'f3d\\u378\\'3f \\u-10179?\\u-8704?\\par",
      ),
  },
  {
    name: 'marks.odt',
    ...MARKS,
    make: () =>
      openDocument(
        'text',
        p(
          '<text:span text:style-name="struck">450</text:span>380 for 10<text:span text:style-name="up">6</text:span>',
        ),
        {
          styles:
            textStyle('struck', 'style:text-line-through-style="solid"') +
            textStyle('up', 'style:text-position="super 58%"'),
        },
      ),
  },
  {
    name: 'redline.odt',
    ...REDLINE,
    make: () =>
      openDocument(
        'text',
        `<text:tracked-changes>${change('a', 'deletion', p('90,000'))}${change('b', 'insertion')}</text:tracked-changes>` +
          p(
            'Capped at <text:change text:change-id="a"/><text:change-start text:change-id="b"/>15,000<text:change-end text:change-id="b"/>',
          ),
      ),
  },
  {
    name: 'merged.odt',
    ...MERGED,
    make: () => {
      const rows = [
        cell('Team') + cell('Budget') + cell('Spent'),
        cell('Field', 'table:number-rows-spanned="2"') + cell('500') + cell('410'),
        `<table:covered-table-cell/>${cell('700')}${cell('655')}`,
      ];
      return openDocument(
        'text',
        `<table:table>${rows.map((cells) => tableRow(cells)).join('')}</table:table>`,
      );
    },
  },
  {
    name: 'clauses.odt',
    ...CLAUSES,
    make: () => {
      const levels = [
        'style:num-format="1" style:num-suffix="." text:start-value="7"',
        'style:num-format="1" text:display-levels="2"',
        'style:num-format="a" style:num-prefix="(" style:num-suffix=")"',
      ];
      const styles = levels.map(
        (settings, at) => `<text:list-level-style-number text:level="${at + 1}" ${settings}/>`,
      );
      return openDocument(
        'text',
        `<text:list text:style-name="L">${item('Payment', item('Invoices are due.') + item('Interest runs.', item('in writing')))}</text:list>`,
        {
          styles: `<text:list-style style:name="L">${styles.join('')}</text:list-style>`,
        },
      );
    },
  },
  {
    name: 'margins.odt',
    ...MARGINS,
    make: () =>
      openDocument(
        'text',
        p(
          `Delivery is in June.${annotation('Now August')}<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation><text:note-body>${p('Weather permitting')}</text:note-body></text:note>`,
        ),
        {
          masters: `<style:master-page style:name="Standard"><style:header>${p('Draft 3')}</style:header><style:footer>${p('Company 0441')}</style:footer></style:master-page>`,
        },
      ),
  },
];
