<!-- A sortable table of any length. -->
<script setup lang="ts">
import { type DataTableColumns, NDataTable } from 'naive-ui';
import { h } from 'vue';

type Cell = number | string | null;
export interface Column {
  title: string;
  cells: ArrayLike<Cell>;
  decimals?: number;
}

const props = defineProps<{ columns: Column[] }>();

const isMissing = (cell: Cell): boolean => cell === null || Number.isNaN(cell);

function text(cell: Cell, decimals?: number): string {
  if (isMissing(cell)) return '–';
  if (typeof cell !== 'number' || (decimals === undefined && Number.isInteger(cell))) return String(cell);
  return decimals === undefined ? String(+cell.toPrecision(7)) : cell.toFixed(decimals);
}

function compare(a: Cell, b: Cell): number {
  if (isMissing(a) || isMissing(b)) return +isMissing(a) - +isMissing(b);
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  return String(a).localeCompare(String(b), 'en', { numeric: true });
}

const rows = Array.from(props.columns[0].cells, (_, key) => ({ key }));
const widths = props.columns.map(({ title }) => Math.max(88, 48 + 7 * title.length));
const tableColumns: DataTableColumns<{ key: number }> = props.columns.map(
  ({ title, cells, decimals }, index) => ({
    key: index,
    // As a button, it sorts from the keyboard too.
    title: () => h('button', { class: 'bare' }, title),
    width: widths[index],
    align: typeof cells[0] === 'number' ? 'right' : 'left',
    ellipsis: true,
    render: ({ key }) => text(cells[key], decimals),
    sorter: (a, b) => compare(cells[a.key], cells[b.key]),
  }),
);
</script>

<template>
  <NDataTable
    class="fill"
    size="small"
    flex-height
    virtual-scroll
    :columns="tableColumns"
    :data="rows"
    :scroll-x="widths.reduce((sum, width) => sum + width)"
    :scrollbar-props="{ trigger: 'none' }"
    :theme-overrides="{ tdPaddingSmall: '3px 10px', thPaddingSmall: '5px 10px' }"
    :min-row-height="27"
  />
</template>
