/** How far a long task has come. With counts it reads "Checking chart 3 of 40", and otherwise as its text alone. */
export interface Progress {
  text: string;
  current?: number;
  total?: number;
}

export type ProgressListener = (progress: Progress) => void;
