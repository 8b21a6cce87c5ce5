/**
 * Takes live or recorded audio through a model, to probabilities, segments of speech or new audio.
 * Start at {@link ai.rondo.audio.AudioModel}. It also reads and writes WAV files.
 *
 * @since 0.2.0
 */
@NullMarked
package ai.rondo.audio;

import org.jspecify.annotations.NullMarked;
