/** Fits users' files to a model's inputs, and writes its outputs as text or files. */
@NullMarked
package ai.rondo.internal.feed;

import org.jspecify.annotations.NullMarked;
