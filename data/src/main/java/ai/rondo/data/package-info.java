/**
 * Takes data from files to a trained model: {@link ai.rondo.data.Table} and {@link
 * ai.rondo.data.Series} read CSV, {@link ai.rondo.data.Datasets} cuts batches, {@link
 * ai.rondo.data.Fit} runs the epochs, and {@link ai.rondo.data.Forecaster} forecasts.
 *
 * @since 0.2.0
 */
@NullMarked
package ai.rondo.data;

import org.jspecify.annotations.NullMarked;
