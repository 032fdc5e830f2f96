<!-- naive-ui's tabs cannot be reached by keyboard. -->
<script setup lang="ts" generic="Tab extends string">
const props = defineProps<{ tabs: Record<Tab, string> }>();
const shown = defineModel<Tab>({ required: true });
const names = Object.keys(props.tabs) as Tab[];

function step({ currentTarget }: KeyboardEvent, from: number, by: number): void {
  const to = (from + by + names.length) % names.length;
  shown.value = names[to];
  (currentTarget as HTMLElement).parentElement?.querySelectorAll('button')[to].focus();
}
</script>

<template>
  <div class="row" role="tablist">
    <button
      v-for="(name, index) in names"
      :key="name"
      class="bare"
      role="tab"
      :aria-selected="name === shown"
      @click="shown = name"
      @keydown.left="step($event, index, -1)"
      @keydown.right="step($event, index, 1)"
    >
      {{ tabs[name] }}
    </button>
  </div>
</template>

<style scoped>
div {
  flex-wrap: wrap;
  gap: 0 4px;
  border-bottom: 1px solid var(--line);
}

button {
  margin-bottom: -1px;
  padding: 6px 12px;
  border-bottom: 2px solid transparent;
  color: var(--muted);
}

button:hover {
  color: var(--ink);
}

button[aria-selected='true'] {
  border-color: var(--accent);
  color: var(--accent);
}
</style>
