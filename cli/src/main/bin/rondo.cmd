@echo off
rem Starts the rondo command. JAVA_HOME picks the JVM, and JAVA_OPTS adds options to it.
setlocal

set "RONDO_JAVA=java"
if defined JAVA_HOME set "RONDO_JAVA=%JAVA_HOME%\bin\java"

rem Rondo refuses to load onnxruntime without this. On Windows it turns telemetry off from Java.
set "ORT_DISABLE_TELEMETRY=1"

"%RONDO_JAVA%" --add-modules jdk.incubator.vector ^
  --enable-native-access=ALL-UNNAMED -Dsun.misc.unsafe.memory.access=allow ^
  %JAVA_OPTS% -cp "%~dp0..\lib\*" ai.rondo.cli.Main %*
exit /b %ERRORLEVEL%
