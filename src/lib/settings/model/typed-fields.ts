// What is typed into a model's form, read as people write it, and what is wrong with it in words.
import { LEAST_CONTEXT_TOKENS, LONGEST_WAIT_SECONDS, ModelUpdate, urlOf } from '#protocol/model';

export type Field = 'baseUrl' | 'apiKey' | 'model' | 'contextTokens' | 'waitSeconds';
export type TypedFields = Record<Field, string>;
export type Faults = Partial<TypedFields>;

const ADVICE: TypedFields = {
  baseUrl: 'Give an address that starts with http:// or https://',
  apiKey: 'That is too long for a key. Paste it again',
  model: "Give the model's name, or press Find models",
  contextTokens: `Give a whole number from ${LEAST_CONTEXT_TOKENS.toLocaleString('en')} up, such as 32000 or 32k`,
  waitSeconds: `Give a whole number from 1 to ${LONGEST_WAIT_SECONDS.toLocaleString('en')}`,
};

export function readFields(typed: TypedFields): Pick<ModelUpdate, Field> {
  return {
    // Providers' own examples give the address of the call, which the SDK adds by itself.
    baseUrl: typed.baseUrl.trim().replace(/(\/(chat\/completions|responses|messages))?\/*$/, ''),
    apiKey: typed.apiKey.trim() || undefined,
    model: typed.model.trim(),
    contextTokens: countIn(typed.contextTokens),
    waitSeconds: countIn(typed.waitSeconds),
  };
}

export function faultsIn(typed: TypedFields): Faults {
  const read = readFields(typed);
  const isWrong = (field: Field): boolean =>
    !ModelUpdate.shape[field].safeParse(read[field]).success ||
    (field === 'baseUrl' && !/^https?:$/.test(urlOf(read.baseUrl)?.protocol ?? ''));
  const wrong = (Object.keys(ADVICE) as Field[]).filter(isWrong);
  return Object.fromEntries(wrong.map((field) => [field, ADVICE[field]]));
}

/** Takes 32000, 32,000, 32.000, 32 000 and 32k. */
function countIn(text: string): number | undefined {
  const plain = text.trim().replace(/[\s,.'’](?=\d{3}\b)/g, '');
  if (!plain) return undefined;
  const [, digits, suffix = ''] = /^(\d+)\s*([km])?$/i.exec(plain) ?? [];
  return Number(digits) * ({ k: 1e3, m: 1e6 }[suffix.toLowerCase()] ?? 1);
}

/** Takes 2.50, 2,50, $2.50, 0,075 and 1,000.50. A bare 1,000 may mean one or a thousand: NaN. */
export function dollarsIn(text: string): number {
  const plain = text.replace(/US\$|USD|[$\s'’]/gi, '');
  if (/^[1-9]\d{0,2},\d{3}$/.test(plain)) return NaN;
  const isGrouped = /^\d{1,3}([,.])\d{3}(\1\d{3})*(?!\1)[,.]\d+$/.test(plain);
  const digits = (isGrouped ? plain.replace(/[,.](?=.*[,.])/g, '') : plain).replace(',', '.');
  return /^\d*\.?\d+$/.test(digits) ? Number(digits) : NaN;
}
