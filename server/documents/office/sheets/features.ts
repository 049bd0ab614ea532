// What a sheet does besides holding cells, each named in a line, so that an edit can spare it.
import type { Archive, Relations } from '../archive';
import { asideOf, plainLine, type Block } from '../markdown';
import { childOf, elementsOf, find, findAll, textOf, type Element } from '../xml';

const MOST_LINES = 20;

/** `fills` are the colours that conditional formats may give. */
export function featuresOf(
  root: Element,
  archive: Archive,
  relations: Relations,
  fills: (string | undefined)[],
): Block[] {
  const partsOf = (wanted: string): string[] =>
    [...relations.values()].flatMap(({ type, target }) =>
      type === wanted && archive.has(target) ? target : [],
    );
  const tables = partsOf('table').map((part) => archive.xml(part).attributes);
  const rules = findAll(root, 'conditionalFormatting').flatMap((group) =>
    elementsOf(group, 'cfRule').map((rule) => {
      const fill = fills[Number(rule.attributes.dxfId)];
      return `${placeOf(group)} ${ruleOf(rule)}${fill ? `, ${fill} fill` : ''}`;
    }),
  );
  const sparklines = findAll(root, 'sparkline').map(
    (line) => `${placeOf(line)} of ${textOf(childOf(line, 'f'))}`,
  );
  return [
    ...lines(
      'Table',
      tables.map(({ displayName, ref }) => `${displayName}, ${ref}`),
    ),
    ...lines(
      'Pivot table',
      partsOf('pivotTable').map((part) => pivotOf(archive, part)),
    ),
    ...lines('Sparkline', sparklines),
    ...lines(
      'Validation',
      findAll(root, 'dataValidation').map((rule) => `${placeOf(rule)} ${ruleOf(rule)}`),
    ),
    ...lines('Conditional format', [...new Set(rules)]),
  ];
}

/** Excel's own names, such as the print area, are left out. */
export function namesOf(workbook: Element): Block[] {
  const names = elementsOf(childOf(workbook, 'definedNames')).filter(
    ({ attributes: { name = '', hidden } }) => !name.startsWith('_xl') && hidden !== '1',
  );
  return lines(
    'Defined name',
    names.map((name) => `${name.attributes.name} = ${textOf(name)}`),
  );
}

function lines(label: string, items: string[]): Block[] {
  const more = items.length > MOST_LINES ? `; and ${items.length - MOST_LINES} more` : '';
  const text = plainLine(items.slice(0, MOST_LINES).join('; ') + more);
  return items.length > 0 ? [asideOf(items.length > 1 ? `${label}s` : label, text)] : [];
}

/** The newer kinds of rule have it as an element. */
function placeOf(element: Element): string {
  return element.attributes.sqref ?? textOf(childOf(element, 'sqref'));
}

function ruleOf(rule: Element): string {
  const { type = 'any', operator } = rule.attributes;
  const terms = elementsOf(rule).filter(({ name }) => /^f(ormula\d?)?$/.test(name));
  const words = [type, operator ?? (terms.length > 1 ? 'between' : type)];
  const kind = [...new Set(words)]
    .join(' ')
    .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return `${kind} ${terms.map(textOf).join(' and ')}`.trim();
}

function pivotOf(archive: Archive, part: string): string {
  const root = archive.xml(part);
  const cache = archive.optionalXml(archive.relationsOf(part).targetOf('pivotCacheDefinition'));
  const { name, sheet, ref } = find(cache, 'worksheetSource')?.attributes ?? {};
  const source = name ?? (ref ? `${sheet}!${ref}` : 'outside data');
  const fields = findAll(cache, 'cacheField').map(({ attributes }) => attributes.name);
  const values = findAll(root, 'dataField').map(({ attributes }) => attributes.name);
  const groups = findAll(root, 'field').flatMap(
    ({ attributes }) => fields[Number(attributes.x)] ?? [],
  );
  const shows = `${values.join(', ')}${groups.length > 0 ? ` by ${groups.join(', ')}` : ''}`;
  return `${childOf(root, 'location')?.attributes.ref}, ${shows.trim() || 'empty'}, from ${source}`;
}
