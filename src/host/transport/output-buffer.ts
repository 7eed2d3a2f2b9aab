/** This limit is far above any real output, such as all the pods of a cluster as JSON. */
export const MAX_OUTPUT = 32 * 1024 * 1024;

/** Collects one output stream of a command. Past the limit it keeps the end, because errors are printed last. */
export class OutputBuffer {
  private chunks: string[] = [];
  private length = 0;

  add(chunk: string): void {
    this.chunks.push(chunk);
    this.length += chunk.length;
    while (this.length - (this.chunks[0]?.length ?? 0) >= MAX_OUTPUT) this.length -= this.chunks.shift()?.length ?? 0;
  }

  getText(): string {
    return this.chunks.join('').slice(-MAX_OUTPUT);
  }
}
