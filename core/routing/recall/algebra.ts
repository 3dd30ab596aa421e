/** Ascending indexes, with a value for each. */
export interface Sparse {
  indexes: Int32Array;
  values: Float32Array;
}

/** Most of recall's time is spent here. Four sums keep the processor from waiting on one. */
export function dot(a: Float32Array, b: Float32Array): number {
  const end = Math.min(a.length, b.length);
  let w = 0;
  let x = 0;
  let y = 0;
  let z = 0;
  let at = 0;
  for (; at + 3 < end; at += 4) {
    w += (a[at] ?? 0) * (b[at] ?? 0);
    x += (a[at + 1] ?? 0) * (b[at + 1] ?? 0);
    y += (a[at + 2] ?? 0) * (b[at + 2] ?? 0);
    z += (a[at + 3] ?? 0) * (b[at + 3] ?? 0);
  }
  for (; at < end; at++) w += (a[at] ?? 0) * (b[at] ?? 0);
  return w + x + y + z;
}

export function sparseDot(a: Sparse, b: Sparse): number {
  let sum = 0;
  for (let i = 0, j = 0; i < a.indexes.length && j < b.indexes.length; ) {
    const difference = (a.indexes[i] ?? 0) - (b.indexes[j] ?? 0);
    if (difference === 0) sum += (a.values[i] ?? 0) * (b.values[j] ?? 0);
    if (difference <= 0) i++;
    if (difference >= 0) j++;
  }
  return sum;
}

/** Adds `factor` times `addend` to `target`, in place. */
export function add(target: Float32Array, addend: Float32Array, factor = 1): Float32Array {
  for (let at = 0; at < addend.length; at++) target[at] = (target[at] ?? 0) + factor * (addend[at] ?? 0);
  return target;
}

/** A copy of the given length, or of none if the vector has none. */
export function withLength(vector: Float32Array, length: number): Float32Array {
  return add(new Float32Array(vector.length), vector, length / (Math.sqrt(dot(vector, vector)) || 1));
}

/** Solves A·x = b by Cholesky's method. A is positive definite, and given by its entries on and below the diagonal. */
export function solve(entry: (row: number, column: number) => number, b: number[]): Float32Array {
  const size = b.length;
  const lower: Float32Array[] = [];
  const x = new Float32Array(size);
  for (let row = 0; row < size; row++) {
    const line = new Float32Array(row + 1);
    for (const [column, above] of lower.entries())
      line[column] = (entry(row, column) - dot(line, above)) / (above[column] ?? 1);
    line[row] = Math.sqrt(entry(row, row) - dot(line, line));
    x[row] = ((b[row] ?? 0) - dot(line, x)) / (line[row] ?? 1);
    lower.push(line);
  }
  for (const [row, line] of [...lower.entries()].reverse()) {
    x[row] = (x[row] ?? 0) / (line[row] ?? 1);
    add(x, line.subarray(0, row), -(x[row] ?? 0));
  }
  return x;
}

export function median(values: number[]): number | undefined {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
