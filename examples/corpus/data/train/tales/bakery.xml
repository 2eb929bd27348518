<!-- Made up for the examples, and model-labelled. It is far too small to learn anything from. -->
<ISRLSPANS>
  <implicit role="arg0|sell.01" recoverable="True" sentence="1" predstart="1" predend="1">
    <candidate sentence="0" start="0" end="1"/>
  </implicit>
  <implicit role="arg1|sell.01" recoverable="True" sentence="1" predstart="1" predend="1">
    <candidate sentence="0" start="3" end="4"/>
  </implicit>
  <implicit role="arg3|sell.01" recoverable="False" sentence="1" predstart="1" predend="1"/>
  <implicit role="arg2|pay.01" recoverable="True" sentence="2" predstart="4" predend="4">
    <candidate sentence="0" start="0" end="1"/>
  </implicit>
  <implicit role="arg1|pay.01" recoverable="False" sentence="2" predstart="4" predend="4"/>
  <implicit role="arg0|bake.01" recoverable="False" sentence="3" predstart="3" predend="3"/>
</ISRLSPANS>
