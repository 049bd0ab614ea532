/**
 * What `PUT /api/settings/ocr/:code` can add. `GET /api/settings/ocr` gives the codes of all that
 * were added.
 */
export const OFFERED_LANGUAGES: Record<string, string> = {
  ara: 'Arabic',
  ben: 'Bengali',
  chi_sim: 'Chinese, simplified',
  chi_tra: 'Chinese, traditional',
  ell: 'Greek',
  heb: 'Hebrew',
  hin: 'Hindi',
  hun: 'Hungarian',
  jpn: 'Japanese',
  kor: 'Korean',
  fas: 'Persian',
  ron: 'Romanian',
  rus: 'Russian',
  tam: 'Tamil',
  tha: 'Thai',
  ukr: 'Ukrainian',
  vie: 'Vietnamese',
};
