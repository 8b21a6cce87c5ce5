/**
 * Gradients of a model ({@link ai.rondo.training.Gradients}) and training inside the JVM ({@link
 * ai.rondo.training.Trainer}).
 */
@NullMarked
package ai.rondo.training;

import org.jspecify.annotations.NullMarked;
