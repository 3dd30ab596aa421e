/** How far a long job has come. It is over when `done` reaches `total`. */
export interface Progress {
  label: string;
  done: number;
  total: number;
}

export type OnProgress = (progress: Progress) => void;
