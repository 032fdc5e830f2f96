/** A named column of results. NaN and null are missing values. */
export interface ResultColumn {
  name: string;
  description: string;
  cells: ArrayLike<number | string | null>;
}

/** Gives each name a spelling that no earlier one has, by numbering the repeats. */
export function distinctNames(names: string[], reserved: string[] = []): string[] {
  const taken = new Set(reserved);
  return names.map((name) => {
    let unused = name;
    for (let count = 2; taken.has(unused); count++) unused = `${name}_${count}`;
    taken.add(unused);
    return unused;
  });
}

/** Numbers with NaN for what is missing, or text with '' where any cell is text. */
export function uniformCells(cells: ResultColumn['cells']): Float64Array | string[] {
  const all = Array.from(cells);
  return all.some((cell) => typeof cell === 'string')
    ? all.map((cell) => String(cell ?? ''))
    : Float64Array.from(all, (cell) => Number(cell ?? NaN));
}
