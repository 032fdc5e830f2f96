<!-- A button that brings up a short form. -->
<script setup lang="ts">
import { NButton, NModal } from 'naive-ui';
import { ref } from 'vue';
import FormPanel from './FormPanel.vue';

defineProps<{ opener: string; title: string; action: string; problem: string | null }>();
const emit = defineEmits<{ submit: [] }>();
const open = ref(false);

function submit(): void {
  open.value = false;
  emit('submit');
}
</script>

<template>
  <NButton aria-haspopup="dialog" @click="open = true">{{ opener }}</NButton>
  <NModal v-model:show="open">
    <div class="split dialog" role="dialog" aria-modal="true" :aria-label="title">
      <FormPanel :title :action :problem @submit="submit">
        <slot />
        <template #cancel><NButton size="medium" @click="open = false">Cancel</NButton></template>
      </FormPanel>
    </div>
  </NModal>
</template>

<style scoped>
.dialog form {
  width: 400px;
  border: 0;
}
</style>
