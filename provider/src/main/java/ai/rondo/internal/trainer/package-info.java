/** What the trainer is made of: a model's weights, its losses, updates and checkpoints. */
@NullMarked
package ai.rondo.internal.trainer;

import org.jspecify.annotations.NullMarked;
