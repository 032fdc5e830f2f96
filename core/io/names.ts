// What labs call things. Patterns apply to a name's `words`.
import type { TimeUnit } from '../data/source/guesses.ts';

const UNIT_ENDINGS: [TimeUnit, RegExp][] = [
  ['ms', /(^|_)(in_)?(ms|msecs?|milliseconds?)$/],
  ['us', /(^|_)(in_)?(us|usecs?|microseconds?)$/],
  ['s', /(^|_)(in_)?(s|secs?|seconds?)$/],
  ['samples', /(^|_)(in_)?samples?$/],
];

/** "stimOn_times" and "Stim On (times)" are both "stim_on_times". */
function allWords(name: string): string {
  return name
    .normalize('NFKC')
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/μ/g, 'u')
    .replace(/[^\p{L}\d]+/gu, '_')
    .replace(/^_|_$/g, '');
}

/** The unit that a name ends in, as "time (ms)" does. */
export function unitInName(name: string): TimeUnit | undefined {
  const all = allWords(name);
  return /^(s|us)$/.test(all) ? undefined : UNIT_ENDINGS.find(([, ending]) => ending.test(all))?.[0];
}

/** In lower case, parted by underscores, and without a closing unit of time. */
export function words(name: string): string {
  const all = allWords(name);
  const ending = UNIT_ENDINGS.find(([, pattern]) => pattern.test(all))?.[1];
  return (ending && all.replace(ending, '')) || all;
}

/** Whether it fits any of the patterns. */
export function isNamed(name: string, ...patterns: RegExp[]): boolean {
  const own = words(name);
  return patterns.some((pattern) => pattern.test(own));
}

/** The first name to fit a pattern. */
export const findNamed = (names: string[], pattern: RegExp): string | undefined =>
  names.find((name) => isNamed(name, pattern));

const MAX_LISTED = 12;

export function listNames(names: readonly string[]): string {
  const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : '';
  return names.slice(0, MAX_LISTED).join(', ') + more;
}

export const SPIKES = /spike|(^|_)spks?|spks?($|_)|^st$/;
export const TRIALS = /trial/;
export const UNITS = /unit|neuron|cluster|(^|_)cells?($|_)/;
/** A time base, and nothing more. */
export const TIME = /^(t|ts|times?|time_?stamps?|sec(ond)?s?|ms|samples?)$/;
export const UNIT_ID =
  /^((spike|spk)s?_?)?(unit|neuron|cluster|cell|clu)s?(_?(ids?|idx|index|indices|no|nr|num|number|names?))?$|^(cids|uid)$/;
export const TRIAL_ID = /^((spike|spk)s?_?)?trials?(_?(ids?|idx|index|no|nr|num|number))?$/;
export const AREA =
  /^((unit|neuron|cluster|cell)s?_?)?(brain_?|allen_?|ccf_?)?(areas?|regions?|locations?|acronyms?|structures?)(_?(acronym|name)s?)?$/;
export const QUALITY =
  /^((unit|neuron|cluster|cell)s?_?)?(quality|qualities|group|labels?|cgs|phy_annotations?)$/;
export const SORTER_LABEL = /^(ks|kilosort)\d?_?label$/;
export const PROBE = /^((unit|neuron|cluster|cell|spike)s?_?)?probes?(_?(id|name|label))?$/;
/** A channel or a group of them, within which units may be numbered. */
export const SITE = /^(channel|ch|chan|electrode|tetrode|shank)(_?(id|no|num|number|name|type))?$/;
export const START =
  /^(trials?_?)?(start|begin|onset)s?(_?(times?|t))?$|^(t|time)_?(start|begin)$|^(start_?trial|trial_?on(_?times?)?|trial_?times)$|^(trials?_?)?(intervals|trials?|times|bounds)_0$/;
export const STOP =
  /^(trials?_?)?(stop|end|offset)s?(_?(times?|t))?$|^(t|time)_?(stop|end)$|^((stop|end)_?trial|trial_?off(_?times?)?)$|^(trials?_?)?(intervals|trials?|times|bounds)_1$/;
export const EVENT =
  /.(times?|onsets?|timestamps?)$|_(on|off|t|start|stop|end|offset)$|^(t|time|event|idx)_|_intervals_[01]$/;
/** These name an event, or else a condition such as which stimulus it was. */
export const PERHAPS_EVENT =
  /(^|_)(cue|stim|stimulus|go|move|movement|reward|lick|feedback|response|saccade|tone|target|tap|press|poke|touch|release|events?)(on|off|\d+)?$/;
export const DURATION = /duration|latency|reaction|(^|_)(rt|iti|dur|length|period)($|_)/;
