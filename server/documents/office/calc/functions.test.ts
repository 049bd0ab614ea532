import { expect, test } from 'vitest';
import { storedIn, withSheetParts, workbook } from '../../../../tests/support/documents/workbooks';
import { fillResults } from './calculate';

const DATA = {
  ...{ A1: 'Item', B1: 'Net price', C1: 'Day' },
  ...{ A2: 'Tea', B2: 10, C2: 45_306 },
  ...{ A3: 'Coffee', B3: 20, C3: 45_337 },
  ...{ A4: 'tea', B4: 30, C4: 45_338 },
  ...{ E5: 'Jan 2024', E6: '1-30', E7: '2024-01', E8: '15/01/2024' },
};
const TABLE = `<table displayName="Sales" ref="A1:C4"><tableColumns><tableColumn name="Item"/>
  <tableColumn name="Net price"/><tableColumn name="Day"/></tableColumns></table>`;
const NAMES = `<definedName name="Rate">0.2</definedName><definedName name="Prices">Data!$B$2:$B$4</definedName>
  <definedName name="Twice">_xlfn.LAMBDA(_xlpm.x,_xlpm.x*2)</definedName>`;

async function resultOf(formula: string, settings = '') {
  const sheets = { Data: { ...DATA, H9: formula }, Feb: { B2: 1 }, "Bo's 3": { B2: 2 } };
  const bytes = workbook(sheets, { names: NAMES, settings });
  const filled = await fillResults(withSheetParts(bytes, { 'xl/tables/1.xml': TABLE }));
  return (await storedIn(filled.bytes)).H9;
}

test.each([
  ['=-2^2+10%', 4.1],
  ['=0.1+0.2&""', '0.3'],
  ['=0.1+0.2=0.3', true],
  ['=ROUND(1.005,2)', 1.01],
  ['=ROUND(-1250,-2)', -1300],
  ['=MOD(-1,3)', 2],
  ['="1,200"+"2024/01/15"', 46_506],
  ['=A2+1', '#VALUE!'],
  ['=B2/Z1', '#DIV/0!'],
  ['=Data!#REF!+1', '#REF!'],
  ['=Unheard+1', '#NAME?'],
  ['=Z1', 0],
  ['=SUM(B:B)', 60],
  ["=SUM('Data:Bo''s 3'!B2)", 13],
  ['=SUM(B2:INDEX(B2:B4,2))', 30],
  ['=SUM(OFFSET(B1,2,0,2))+INDIRECT("Feb!B"&2)', 51],
  ['=SUM(Prices)*Rate+Twice(1)', 14],
  ['=SUM(Sales[Net price])+ROWS(Sales[#All])', 64],
  ['=SUMIF(A:A,"TEA",B:B)', 40],
  ['=SUMIFS(B2:B4,A2:A4,"t*",C2:C4,">="&DATE(2024,2,1))', 30],
  ['=COUNTIF(E5:E8,"jan 2024")&COUNTIF(E:E,E6)&COUNTIF(E:E,E7)&COUNTIF(E:E,E8)', '1111'],
  ['=COUNTIF(C2:C4,">15/01/2024")&" "&DATEVALUE(E8)&" "&DATEVALUE(E7)', '2 45306 45292'],
  ['=SUM(COUNTIF(A2:A4,{"tea","coffee"}))', 3],
  ['=COUNTIF(B1:B9,"<>10")+COUNTBLANK(A1:A9)', 13],
  ['=SUMPRODUCT(SUMIF(INDIRECT({"Data","Feb"}&"!B1:B4"),">0"))', 61],
  ['=SUMPRODUCT(SUBTOTAL(103,OFFSET(A2,ROW(A2:A4)-2,0))*B2:B4)', 60],
  ['=SUMPRODUCT(--ISNUMBER(SEARCH("ea",A2:A4)))', 2],
  ['=SUMPRODUCT(1/COUNTIF(A2:A4,A2:A4))', 2],
  ['=SUMPRODUCT((MONTH(C2:C4)=2)*B2:B4)', 50],
  ['=MAX(IF(A2:A4="tea",B2:B4))', 30],
  ['=TEXTJOIN(", ",TRUE,IF(B2:B4>10,A2:A4,""))', 'Coffee, tea'],
  ['=VLOOKUP("coffee",A:B,2,FALSE)', 20],
  ['=VLOOKUP(25,B2:C4,2)', 45_337],
  ['=IFNA(MATCH("10",B2:B4,0),"none")', 'none'],
  ['=INDEX(B2:B4,MATCH(1,(A2:A4="tea")*(B2:B4>10),0))', 30],
  ['=XLOOKUP(1,(A2:A4="tea")*(B2:B4>10),C2:C4)', 45_338],
  ['=XLOOKUP(15,B2:B4,A2:A4,,1)', 'Coffee'],
  ['=LOOKUP(2,1/(A1:A9<>""),A1:A9)', 'tea'],
  ['=LET(x,SUM(B2:B4),x/COUNTA(UNIQUE(A2:A4)))', 30],
  ['=SUM(FILTER(B2:B4,B2:B4>10))', 50],
  ['=AGGREGATE(14,6,B2:B4/(A2:A4="tea"),2)', 10],
  ['=TEXT(C2,"d mmm yyyy")&TEXT(0.256," 0.0%")', '15 Jan 2024 25.6%'],
  ['=EOMONTH(C2,1)-C2', 45],
  ['=EDATE(DATE(2024,1,31),1)&" "&EDATE(Z1,1)', '45351 31'],
  ['=NETWORKDAYS(C2,C4,C3:C3)', 24],
  ['=NETWORKDAYS(C2,C4,Z1:Z9)', 25],
  ['=ADDRESS(2,3,,,"Feb")', 'Feb!$C$2'],
  ['=CONCAT(SORT(B2:B4,,-1),TAKE(A2:B3,,1),NUMBERVALUE("1,2.5",,","))', '302010TeaCoffee12.5'],
  ['=TEXTAFTER("a-b","x",,,,"none")&TEXTBEFORE("a-b","-",,1)', 'nonea'],
  ['=FIXED(1.005,2)&DOLLAR(2.675)', '1.01$2.68'],
  ['=ROUND(PMT(0.05/12,360,-200000),6)', 1073.643246],
  ['=MEDIAN(B2:B4)/3', 20 / 3],
  ['=SUBSTITUTE("a""b","""","<&>")', 'a<&>b'],
])('%s is %s', async (formula, result) => {
  expect(await resultOf(formula)).toBe(result);
});

test.each([
  '=IFERROR(STOCKHISTORY("X"),0)',
  '=IFERROR([1]Rates!A1,0)',
  '=IFERROR(H9+1,0)',
  '=DATEVALUE("01/02/2024")',
  '=TEXT(C2,"TT.MM.JJJJ")',
  '=SUM(B2;B3',
  '=ROUND()',
])('%s gets no result, rather than a guess', async (formula) => {
  expect(await resultOf(formula)).toBeUndefined();
});

test.each([
  ['=DATE(1904,1,2)', 1],
  ['=YEAR(366)&TEXT(0," yyyy-mm-dd")', '1905 1904-01-01'],
  ['=WEEKDAY(0)', 6],
  ['=EDATE(0,2)', 60],
  ['="1904-01-03"+0', 2],
])('in the 1904 date system %s is %s', async (formula, result) => {
  expect(await resultOf(formula, 'date1904="1"')).toBe(result);
});
