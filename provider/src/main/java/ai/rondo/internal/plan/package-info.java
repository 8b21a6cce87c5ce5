/**
 * Runs plans. A workspace records a plan's steps for one set of input shapes, and replays them for
 * as long as those recur.
 */
@NullMarked
package ai.rondo.internal.plan;

import org.jspecify.annotations.NullMarked;
