/**
 * What `PUT /api/settings/ocr/:code` can add. `GET /api/settings/ocr` gives the codes of all that
 * were added.
 */
export const OFFERED_LANGUAGES: Record<string, string> = {
  ara: 'Arabic',
  ben: 'Bengali',
  chi_sim: 'Chinese, simplified',
  chi_tra: 'Chinese, traditional',
  nld: 'Dutch',
  ell: 'Greek',
  heb: 'Hebrew',
  hin: 'Hindi',
  hun: 'Hungarian',
  jpn: 'Japanese',
  kan: 'Kannada',
  kor: 'Korean',
  mal: 'Malayalam',
  fas: 'Persian',
  ron: 'Romanian',
  rus: 'Russian',
  tam: 'Tamil',
  tel: 'Telugu',
  tha: 'Thai',
  ukr: 'Ukrainian',
  vie: 'Vietnamese',
};

/** By the names that Tesseract gives to scripts. */
export const LANGUAGES_OF_SCRIPT: Record<string, string[]> = {
  Arabic: ['ara', 'fas'],
  Bengali: ['ben'],
  Cyrillic: ['rus', 'ukr'],
  Devanagari: ['hin'],
  Greek: ['ell'],
  Han: ['chi_sim', 'chi_tra', 'jpn'],
  Hangul: ['kor'],
  Hebrew: ['heb'],
  Hiragana: ['jpn'],
  Japanese: ['jpn'],
  Kannada: ['kan'],
  Katakana: ['jpn'],
  Korean: ['kor'],
  Latin: ['nld', 'hun', 'ron', 'vie'],
  Malayalam: ['mal'],
  Tamil: ['tam'],
  Telugu: ['tel'],
  Thai: ['tha'],
};
