import fc from 'fast-check';

// A fixed seed keeps CI repeatable; set PROPERTY_SEED to explore other cases.
fc.configureGlobal({ seed: Number(process.env.PROPERTY_SEED ?? 20270101), numRuns: 300 });
