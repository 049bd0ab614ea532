import { fontFiles, XlsxWorkbook } from '@silurus/ooxml/xlsx';
import { loadOptions, type Source } from './renderer';

export { XlsxSheetViewer } from '@silurus/ooxml/xlsx';

export function open(source: Source): Promise<XlsxWorkbook> {
  return XlsxWorkbook.load(source, loadOptions(fontFiles));
}

/** The renderer cuts a chart or picture off at a frozen pane, so such a pane is let go. */
export async function unfreezeUnderDrawings(workbook: XlsxWorkbook, index: number): Promise<void> {
  const sheet = await workbook.getWorksheet(index);
  const drawings = [...sheet.charts, ...sheet.images, ...(sheet.shapeGroups ?? [])];
  if (drawings.some(({ fromCol }) => fromCol < sheet.freezeCols)) sheet.freezeCols = 0;
  if (drawings.some(({ fromRow }) => fromRow < sheet.freezeRows)) sheet.freezeRows = 0;
}
