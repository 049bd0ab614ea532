import { fontFiles, XlsxWorkbook } from '@silurus/ooxml/xlsx';
import { loadOptions, type Source } from './renderer';

export { XlsxSheetViewer } from '@silurus/ooxml/xlsx';

export function open(source: Source): Promise<XlsxWorkbook> {
  return XlsxWorkbook.load(source, loadOptions(fontFiles));
}
