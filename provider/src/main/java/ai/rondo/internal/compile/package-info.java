/** The stages from a model to a plan: check, inline, fold, pack and lay out. */
@NullMarked
package ai.rondo.internal.compile;

import org.jspecify.annotations.NullMarked;
