<script setup lang="ts">
import { sampleSpec } from '../../../core/operations/specs.ts';
import { wordingsOf } from '../../../core/settings/setting.ts';
import { api, attempt } from '../../api.ts';
import FormDialog from '../../forms/FormDialog.vue';
import NumberSetting from '../../forms/NumberSetting.vue';
import { findProblem } from '../../forms/problem.ts';
import { draftOf } from '../../stores/drafts.ts';

const { fitId } = defineProps<{ fitId: number }>();
const spec = draftOf(`${fitId} sample`, sampleSpec.parse({}));

const WORDING = wordingsOf(sampleSpec);
</script>

<template>
  <FormDialog
    opener="Sample…"
    title="Sample from this fit"
    action="Save the sample…"
    :problem="findProblem(sampleSpec, spec)"
    @submit="attempt(api.start({ kind: 'sample', fitId, spec: { ...spec } }))"
  >
    <p class="muted">
      Simulated trials with their true states and latents, saved as an .npz file and opened as a source. Any
      inputs are those of the dataset’s trials.
    </p>
    <NumberSetting v-for="(wording, name) in WORDING" :key="name" v-model="spec[name]" v-bind="wording" />
  </FormDialog>
</template>
