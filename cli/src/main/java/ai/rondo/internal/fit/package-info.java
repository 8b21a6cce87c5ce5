/**
 * What {@code rondo train} adds to the trainer: data cut into batches, epochs, and the loss curve.
 */
@NullMarked
package ai.rondo.internal.fit;

import org.jspecify.annotations.NullMarked;
