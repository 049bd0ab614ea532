// Symbol fonts draw ticks and Greek letters in the places of ordinary letters, or of U+F000 and up.
import { TICKED, UNTICKED } from './markdown';

const SYMBOL = pairs(
  'aαbβcχdδeεfφgγhηiιjϕkκlλmμnνoοpπqθrρsσtτuυwωxξyψzζDΔFΦGΓLΛPΠQΘSΣWΩXΞYΨ-−£≤³≥¹≠»≈´×¸÷¥∞®→¬←Ö√å∑·•',
);
const FONTS: Record<string, Map<string, string>> = {
  symbol: SYMBOL,
  wingdings: pairs(
    `þ${TICKED}ý${TICKED}x${TICKED}¨${UNTICKED}o${UNTICKED}p${UNTICKED}q${UNTICKED}r${UNTICKED}ü✓û✗l●n■¡○§▪Ø➢à→è→ß←J☺L☹(☎*✉`,
  ),
  'wingdings 2': pairs(`R${TICKED}S${TICKED}T${TICKED}Q${TICKED}£${UNTICKED}*${UNTICKED}P✓O✗`),
  webdings: pairs(`a✓r✗c${UNTICKED}`),
};

function pairs(text: string): Map<string, string> {
  return new Map(text.match(/../g)!.map((pair) => [pair[0]!, pair[1]!]));
}

/** The text that a reader sees when `text` is set in `font`. */
export function inFont(text: string, font: string | undefined): string {
  const name = font?.toLowerCase() ?? '';
  if (!Object.hasOwn(FONTS, name)) return text;
  return text.replace(/[!-\xff\uf020-\uf0ff]/g, (character) => {
    const plain = String.fromCharCode(character.charCodeAt(0) & 0xff);
    return FONTS[name]!.get(plain) ?? (name === 'symbol' || plain === ' ' ? plain : '[symbol]');
  });
}
