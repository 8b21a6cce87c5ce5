/**
 * Reads and writes WAV files as one channel of floats, a piece at a time.
 *
 * @since 0.2.0
 */
@NullMarked
package ai.rondo.audio;

import org.jspecify.annotations.NullMarked;
