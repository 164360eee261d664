Attribute VB_Name = "PermimpFunctions"
Option Explicit

' Why Python did not start, and when to try again. Every formula cell would wait for it otherwise.
Private failure As String
Private nextTry As Date

Public Function PERMIMP(data, target, Optional features, Optional model, Optional scoring, _
        Optional repeats, Optional test_size, Optional seed, Optional options)
    PERMIMP = PythonAnswer("PERMIMP", _
        data, target, features, model, scoring, repeats, test_size, seed, options)
End Function

Public Function PERMIMP_METRICS(data, target, Optional features, Optional model, Optional scoring, _
        Optional repeats, Optional test_size, Optional seed, Optional options)
    PERMIMP_METRICS = PythonAnswer("PERMIMP_METRICS", _
        data, target, features, model, scoring, repeats, test_size, seed, options)
End Function

Public Function PERMIMP_SUMMARY(data, target, Optional features, Optional model, Optional scoring, _
        Optional repeats, Optional test_size, Optional seed, Optional options)
    PERMIMP_SUMMARY = PythonAnswer("PERMIMP_SUMMARY", _
        data, target, features, model, scoring, repeats, test_size, seed, options)
End Function

Public Function PERMIMP_STABILITY(data, target, Optional features, Optional model, _
        Optional scoring, Optional repeats, Optional test_size, Optional seed, Optional options)
    PERMIMP_STABILITY = PythonAnswer("PERMIMP_STABILITY", _
        data, target, features, model, scoring, repeats, test_size, seed, options)
End Function

Private Function PythonAnswer(ByVal caption As String, data, target, Optional features, _
        Optional model, Optional scoring, Optional repeats, Optional test_size, Optional seed, _
        Optional options)
    Dim xlw As PermimpXlwings
    Set xlw = New PermimpXlwings
    On Error GoTo failed
    #If Mac Then
        PythonAnswer = xlw.GetConfig("WINDOWS_ONLY")
    #Else
        ' The Function Wizard disables this control, and would fit a model at every keystroke.
        If Not Application.CommandBars("Standard").Controls(1).Enabled Then Exit Function
        PythonAnswer = PythonServer(xlw).CallUDF("permimp.excel.functions", "call", _
            Array(caption, xlw.GetConfig("LANGUAGE"), _
                data, target, features, model, scoring, repeats, test_size, seed, options), _
            ThisWorkbook, Application.Caller)
    #End If
    Exit Function
failed:
    PythonAnswer = "permimp: " & Err.Description
End Function

' xlwings' DLL takes its command in the system's code page, which may lack letters of Python's
' path. The current folder has no such limit, so Python is started from its own.
Private Function PythonServer(xlw As PermimpXlwings) As Object
    Dim before As String
    If Now < nextTry Then Err.Raise 1000, "permimp", failure
    On Error GoTo failed
    before = xlw.WScript().CurrentDirectory
    xlw.WScript().CurrentDirectory = xlw.ParentFolder(xlw.GetConfig("INTERPRETER_WIN"))
    Set PythonServer = xlw.XLPy()
    ReturnTo xlw, before
    Exit Function
failed:
    ' First, since reading a setting clears Err.
    failure = Err.Description
    failure = xlw.GetConfig("NO_SERVER") & " " & failure
    nextTry = DateAdd("s", 60, Now)
    ReturnTo xlw, before
    Err.Raise 1000, "permimp", failure
End Function

Private Sub ReturnTo(xlw As PermimpXlwings, ByVal folder As String)
    ' It may be gone, and Excel does not need it.
    On Error Resume Next
    xlw.WScript().CurrentDirectory = folder
End Sub
