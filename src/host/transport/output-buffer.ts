/** Far above any real output, such as all the pods of a cluster as JSON. */
export const MAX_OUTPUT = 32 * 1024 * 1024;
const MAX_LINE = 1024 * 1024;

/** Collects one stream of a program. Beyond the limit it keeps the end, where a failure is explained. */
export class OutputBuffer {
  private chunks: string[] = [];
  private length = 0;
  private openLine = '';

  constructor(private readonly onLine?: (line: string) => void) {}

  add(chunk: string): void {
    this.chunks.push(chunk);
    this.length += chunk.length;
    while (this.length - (this.chunks[0]?.length ?? 0) >= MAX_OUTPUT) this.length -= this.chunks.shift()?.length ?? 0;
    if (this.onLine === undefined) return;
    const lines = (this.openLine + chunk).split('\n');
    this.openLine = lines.pop() ?? '';
    for (const line of lines) this.onLine(line.replace(/\r$/, ''));
    if (this.openLine.length > MAX_LINE) this.flush();
  }

  /** Reports a last line that has no line break, and gives the text. */
  end(): string {
    this.flush();
    return this.chunks.join('').slice(-MAX_OUTPUT);
  }

  private flush(): void {
    if (this.openLine !== '') this.onLine?.(this.openLine);
    this.openLine = '';
  }
}
