/** The program that makes the sample models. */
@NullMarked
package ai.rondo.internal.samples;

import org.jspecify.annotations.NullMarked;
