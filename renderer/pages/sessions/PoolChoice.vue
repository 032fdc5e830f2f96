<script setup lang="ts">
import { NSelect } from 'naive-ui';

defineProps<{ label: string; help: string; choices: { key: string; name: string }[]; chosen: string }>();
defineEmits<{ choose: [key: string] }>();
</script>

<template>
  <div class="row" role="group" :aria-label="label">
    {{ label }}
    <NSelect
      size="small"
      :value="chosen"
      :options="choices.map(({ key, name }) => ({ value: key, label: name }))"
      :consistent-menu-width="false"
      @update:value="$emit('choose', $event)"
    />
    <span class="help">{{ help }}</span>
  </div>
</template>

<style scoped>
.n-select {
  flex: none;
  width: 220px;
}
</style>
