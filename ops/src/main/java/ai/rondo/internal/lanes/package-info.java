/**
 * Runs a plan for many streams in lock-step: each node for all streams, and then the next. A value
 * that differs between the streams has one more axis in front, with a <em>lane</em> for each
 * stream. A fixed value has none. No lane can see another, whatever the model does.
 */
@NullMarked
package ai.rondo.internal.lanes;

import org.jspecify.annotations.NullMarked;
