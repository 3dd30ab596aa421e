import Papa from 'papaparse';
import type { Table } from './content.ts';

/** A spreadsheet would run a cell that starts so, unless it is only a number. */
const FORMULA = /^(?:[=@\t\r]|[+-](?!\d+(?:\.\d+)?$))/;

export const toCsv = ({ columns, rows }: Table) => Papa.unparse([columns, ...rows], { escapeFormulae: FORMULA });
