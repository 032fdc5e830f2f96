#!/usr/bin/env node
import { needsRestart, restart } from './limited.ts';
import { runCommand } from './program.ts';

// A reader that has seen enough, such as head, must not cost the results.
for (const stream of [process.stdout, process.stderr])
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });

void (needsRestart() ? restart() : runCommand(process.argv.slice(2)));
