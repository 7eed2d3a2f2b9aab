// Draws tmux's captures as one SVG that is animated with CSS only, because a README cannot run scripts.
const CELL = { width: 8.4, height: 18 };
const MARGIN = 14;
const [BACKGROUND, FOREGROUND] = ['#14181f', '#d8dee9'];
const PALETTE = ['#6b7482', '#f0777f', '#8fd08a', '#e8c56f', '#7db4f5', '#c99af0', '#62cbd8', FOREGROUND];

const round = (number) => Number(number.toFixed(2));
const escapeXml = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

function applyStyleCode(style, code) {
  if (code === 0) return {};
  if (code >= 30 && code <= 37) return { ...style, colour: PALETTE[code - 30] };
  if (code >= 90 && code <= 97) return { ...style, colour: PALETTE[code - 90] };
  const change = {
    1: { isBold: true },
    2: { isDim: true },
    7: { isInverse: true },
    22: { isBold: false, isDim: false },
    27: { isInverse: false },
    39: { colour: undefined },
  }[code];
  return { ...style, ...change };
}

/** The text is stretched to fill its cells, so that columns line up in any monospace font. */
function drawText(text, column, row, { colour, isBold, isDim, isInverse }) {
  const shown = isInverse ? text : text.trim();
  if (shown === '') return '';
  const x = round(MARGIN + (column + text.indexOf(shown)) * CELL.width);
  const [y, width] = [MARGIN + row * CELL.height, round([...shown].length * CELL.width)];
  const box = `<rect x="${x}" y="${y}" width="${width}" height="${CELL.height}" fill="${colour ?? FOREGROUND}"/>`;
  const fill = isInverse ? BACKGROUND : colour;
  const attributes = [fill && ` fill="${fill}"`, isBold && ' font-weight="bold"', isDim && ' opacity=".6"'].filter(
    Boolean,
  );
  const position = `x="${x}" y="${y + 14}" textLength="${width}"`;
  return `${isInverse ? box : ''}<text ${position}${attributes.join('')}>${escapeXml(shown)}</text>`;
}

function drawScreen(screen) {
  // tmux carries a style over from one line to the next.
  let style = {};
  return screen.split('\n').flatMap((line, row) => {
    let column = 0;
    return line.split('\x1b').map((piece) => {
      const [, codes, text] = /^(?:\[([\d;]*)m)?(.*)$/.exec(piece);
      style = (codes?.split(';').map(Number) ?? []).reduce(applyStyleCode, style);
      column += [...text].length;
      return drawText(text, column - [...text].length, row, style);
    });
  });
}

/** `frames` are `{ screen, seconds }`. Without animation, or with reduced motion, the first frame is shown. */
export function renderSvg(frames, { columns, rows, title }) {
  const [width, height] = [round(columns * CELL.width + 2 * MARGIN), rows * CELL.height + 2 * MARGIN];
  const sumSeconds = (someFrames) => someFrames.reduce((sum, { seconds }) => sum + seconds, 0);
  // The frames are stacked in one vertical strip, which moves up a frame at a time.
  const stops = frames.map((_, index) => {
    const percent = round((100 * sumSeconds(frames.slice(0, index))) / sumSeconds(frames));
    return `${percent}%${index === frames.length - 1 ? ',to' : ''}{transform:translateY(${-index * height}px)}`;
  });
  const groups = frames.map(
    ({ screen }, index) => `<g transform="translate(0 ${index * height})">${drawScreen(screen).join('')}</g>`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" xml:space="preserve">
<title>${escapeXml(title)}</title>
<style>
text{font-family:ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace;font-size:14px;white-space:pre}
@media (prefers-reduced-motion:no-preference){#strip{animation:play ${round(sumSeconds(frames))}s step-end infinite}}
@keyframes play{${stops.join('')}}
</style>
<rect width="${width}" height="${height}" rx="8" fill="${BACKGROUND}"/>
<svg width="${width}" height="${height}"><g id="strip" fill="${FOREGROUND}">
${groups.join('\n')}
</g></svg>
</svg>
`;
}
