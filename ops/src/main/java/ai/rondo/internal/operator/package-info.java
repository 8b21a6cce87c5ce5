/**
 * The contract between operators and the engine. An operator is made once per node at load,
 * prepares a step once per set of input shapes, and that step is replayed on every run.
 */
@NullMarked
package ai.rondo.internal.operator;

import org.jspecify.annotations.NullMarked;
