/** The graph, the metadata and the training samples of a new forecasting model. */
@NullMarked
package ai.rondo.internal.forecast;

import org.jspecify.annotations.NullMarked;
