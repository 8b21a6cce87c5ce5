/** The graph and metadata of a new forecasting model, and the baselines that it must beat. */
@NullMarked
package ai.rondo.internal.forecast;

import org.jspecify.annotations.NullMarked;
