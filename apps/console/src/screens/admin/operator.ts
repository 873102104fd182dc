/** The reserved tenant whose events are the alerts. */
export const OPERATOR = '_operator';
