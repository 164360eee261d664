@echo off
rem Installs permimp from the folder above this one. install.py does the work.
setlocal
set "INSTALLER=%~dp0install.py"
if not exist "%INSTALLER%" goto not_extracted
set "PYTHON="
call :try py -3.13
call :try py -3
call :try python
if not defined PYTHON goto no_python
%PYTHON% "%INSTALLER%"
set "STATUS=%ERRORLEVEL%"
pause
exit /b %STATUS%

:try
if defined PYTHON exit /b
%* "%INSTALLER%" suits <nul >nul 2>nul
if "%ERRORLEVEL%"=="0" set "PYTHON=%*"
exit /b

:no_python
chcp 65001 >nul
type "%~dp0no-python.txt"
pause
exit /b 2

:not_extracted
echo Right-click the ZIP file and choose Extract All. Then double-click this file in the new folder.
pause
exit /b 2
